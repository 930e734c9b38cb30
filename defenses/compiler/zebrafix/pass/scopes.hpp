// SPDX-License-Identifier: MIT
// Tells LLVM which accesses of a function reach different objects. It loses track of that when a
// pointer is shifted, and with it, it can drop stores that would each have cost a fresh block.
#pragma once

#include "flow.hpp"

namespace zebrafix {

class AliasScopes {
public:
  // Pointers are those that may be protected. All with the same objects share a scope.
  AliasScopes(LLVMContext &Context, ArrayRef<Value *> Pointers, const Flow &Complete)
      : Complete(Complete) {
    MDBuilder Metadata(Context);
    MDNode *Domain = Metadata.createAnonymousAliasScopeDomain();
    MapVector<Graph::Set, llvm::Metadata *> Scopes;
    for (Value *Pointer : Pointers)
      if (auto &Scope = Scopes[Complete.set(Pointer)]; !Scope)
        Scope = Metadata.createAnonymousAliasScope(Domain);
    Plain.NoAlias = MDNode::get(Context, to_vector(make_second_range(Scopes)));
    for (auto [Objects, Scope] : Scopes) {
      SmallVector<llvm::Metadata *> Apart;
      for (auto [Others, Theirs] : Scopes)
        if (!Complete.overlap(Objects, Others))
          Apart.push_back(Theirs);
      Storage[Objects] = AAMDNodes(nullptr, nullptr, MDNode::get(Context, Scope),
                                   Apart.empty() ? nullptr : MDNode::get(Context, Apart));
    }
  }

  AAMDNodes ofStorage(Value *Pointer) const { return Storage.lookup(Complete.set(Pointer)); }
  AAMDNodes ofPlainMemory() const { return Plain; }

private:
  const Flow &Complete;
  AAMDNodes Plain;
  DenseMap<Graph::Set, AAMDNodes> Storage;
};

} // namespace zebrafix
