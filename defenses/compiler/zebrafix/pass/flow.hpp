// SPDX-License-Identifier: MIT
// Which objects each value may point into: inclusion-based, blind to fields and call contexts.
#pragma once

#include "graph.hpp"
#include "zebrafix.hpp"

namespace zebrafix {

enum class Kind { Plain, Protected, Either };

class Flow {
public:
  // Follows addresses through every integer and byte, so it misses none.
  explicit Flow(Module &M) : Flow(M, nullptr) {}
  // Follows an integer only if the program made it from an address. Otherwise one pointer in a
  // structure would make all data in it seem to be addresses, and all output seem an escape.
  Flow(Module &M, const Flow *Complete);
  Flow(const Flow &) = delete;

  // Globals, functions, allocas and allocating calls. Null stands for all outside the module, and
  // one constant for all that hold no address.
  SmallVector<Value *> objects(const Value *V) const { return objects(set(V)); }
  SmallVector<Value *> objects(Graph::Set S) const;
  // Equal for values with the same objects.
  Graph::Set set(const Value *V) const { return G.set(ValueNodes.lookup(V)); }
  bool overlap(Graph::Set A, Graph::Set B) const { return G.members(A).anyCommon(G.members(B)); }
  // Ask only once the objects are placed.
  Kind kind(const Value *V) const;

  // Whether unknown code may read or write it.
  bool escapes(const Value *Object) const;
  // Whether only library functions that take no secret do so.
  bool isOnlyPublic(const Value *Object) const;
  // An instruction that lets it escape, in protected code if there is one.
  const Instruction *escapePoint(const Value *Object) const;
  DenseSet<const Value *> reachableFromGlobals() const;

private:
  unsigned node(const Value *V);
  unsigned makeNode(const Value *V);
  unsigned object(Value *Object);
  unsigned result(const Function *F);
  bool isIn(unsigned N, const Value *Object) const;
  void visit(Instruction &I);
  void visitLoad(LoadInst &Load);
  void visitCall(CallBase &Call);
  void visitLibraryCall(CallBase &Call, Library What);
  void reach(CallBase &Call, unsigned Object);
  void leave(Instruction &I, const Value *Operand, unsigned To);
  void leave(Instruction &I);
  void escape(unsigned Object);

  const Flow *Complete;
  Graph G;
  const unsigned Outside = G.newObject(false);
  // What the C library owns and gives out, such as argv and a FILE. Nobody puts a pointer there.
  const unsigned Lent = G.newObject(true);
  // Unknown code follows the pointers in what has Escaped, but not in what it has only Touched or
  // been given as Public. An address has become an integer if its object is Numbered.
  const unsigned Escaped = G.newNode(), Touched = G.newNode(), Public = G.newNode(),
                 Numbered = G.newNode();
  // What it can reach without being given it.
  const unsigned Exported = G.newNode();
  std::optional<unsigned> Constants;
  std::vector<Value *> ObjectValues{nullptr, nullptr};
  DenseMap<const Value *, unsigned> ValueNodes, ObjectNumbers, ResultNodes;
  SmallVector<std::tuple<const Instruction *, unsigned, unsigned>> Exits; // from node, to node
  SmallVector<StoreInst *> Stores;
  mutable DenseMap<Graph::Set, Kind> Kinds;
};

// On the indirect call that is left once those to the likely targets are made direct. It lists
// them.
constexpr char LeftoverMark[] = "zebrafix.leftover";

} // namespace zebrafix
