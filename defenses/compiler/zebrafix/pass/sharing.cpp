// SPDX-License-Identifier: MIT
// Finds the objects that a thread or a signal handler may write while other code does.
#include "flow.hpp"

namespace zebrafix {

// All that unknown code can call, other than to start the program, and their callees.
static SetVector<Function *> interrupters(Module &M, const Flow &Pointers) {
  SetVector<Function *> Found;
  for (Function &F : M)
    if (Pointers.escapes(&F) && F.getName() != "main")
      Found.insert(&F);
  for (size_t Index = 0; Index < Found.size(); ++Index)
    for (CallBase *Call : callsIn(*Found[Index]))
      for (Value *Target : Pointers.objects(Call->getCalledOperand()))
        if (auto *Callee = dyn_cast_or_null<Function>(Target))
          Found.insert(Callee);
  return Found;
}

DenseSet<const Value *> sharedObjects(Module &M, const Flow &Complete, const Flow &Pointers) {
  DenseSet<Graph::Set> Targets;
  for (Function *F : interrupters(M, Pointers))
    for (Instruction &I : instructions(*F))
      if (Value *Target = written(I))
        Targets.insert(Complete.set(Target));
  DenseSet<const Value *> Reachable = Pointers.reachableFromGlobals(), Shared;
  for (Graph::Set Each : Targets)
    for (Value *Object : Complete.objects(Each))
      if (Reachable.contains(Object))
        Shared.insert(Object);
  return Shared;
}

} // namespace zebrafix
