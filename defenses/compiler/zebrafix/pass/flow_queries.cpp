// SPDX-License-Identifier: MIT
// What the other steps ask of a solved Flow.
#include "flow.hpp"

namespace zebrafix {

SmallVector<Value *> Flow::objects(Graph::Set S) const {
  SmallVector<Value *> Found;
  for (unsigned Object : G.members(S).set_bits())
    Found.push_back(ObjectValues[Object]);
  return Found;
}

Kind Flow::kind(const Value *V) const {
  auto [Found, IsNew] = Kinds.try_emplace(set(V));
  if (IsNew) {
    SmallVector<Value *> All = objects(V);
    size_t Protected = count_if(All, [](Value *Each) { return Each && isProtectedObject(*Each); });
    Found->second = !Protected                ? Kind::Plain
                    : Protected == All.size() ? Kind::Protected
                                              : Kind::Either;
  }
  return Found->second;
}

bool Flow::isIn(unsigned N, const Value *Object) const {
  auto Found = ObjectNumbers.find(Object);
  return Found != ObjectNumbers.end() && G.has(N, Found->second);
}

bool Flow::escapes(const Value *Object) const {
  return !Object || isIn(Escaped, Object) || isIn(Touched, Object) || isIn(Public, Object);
}

bool Flow::isOnlyPublic(const Value *Object) const {
  return isIn(Public, Object) && !isIn(Escaped, Object) && !isIn(Touched, Object);
}

// The nearest: an object may escape only because one that holds its address does.
const Instruction *Flow::escapePoint(const Value *Object) const {
  SetVector<unsigned> Holders;
  Holders.insert(ObjectNumbers.lookup(Object));
  for (size_t Index = 0; Index < Holders.size(); ++Index) {
    unsigned Held = Holders[Index];
    SmallVector<const Instruction *> Found;
    for (auto [I, N, To] : Exits)
      if (G.has(N, Held) && (To == Escaped || (!Index && (To == Touched || isOnlyPublic(Object)))))
        Found.push_back(I);
    for (StoreInst *Store : Stores)
      if (G.has(ValueNodes.lookup(Store->getValueOperand()), Held) &&
          overlap(set(Store->getPointerOperand()), G.set(Exported)))
        Found.push_back(Store);
    auto Inside = find_if(Found, [](const Instruction *I) { return isInner(*I->getFunction()); });
    if (!Found.empty())
      return Inside != Found.end() ? *Inside : Found.front();
    for (unsigned Holder : G.members(G.set(Escaped)).set_bits())
      if (G.has(G.contents(Holder), Held))
        Holders.insert(Holder);
  }
  return nullptr;
}

DenseSet<const Value *> Flow::reachableFromGlobals() const {
  SetVector<unsigned> Reached;
  for (auto [Number, Object] : enumerate(ObjectValues))
    if (isa_and_nonnull<GlobalVariable>(Object))
      Reached.insert(Number);
  DenseSet<const Value *> Found;
  DenseSet<Graph::Set> Followed;
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    Found.insert(ObjectValues[Reached[Index]]);
    if (Graph::Set Held = G.set(G.contents(Reached[Index])); Followed.insert(Held).second)
      for (unsigned Object : G.members(Held).set_bits())
        Reached.insert(Object);
  }
  return Found;
}

} // namespace zebrafix
