// SPDX-License-Identifier: MIT
// Makes the calls of a protected function direct, and of their callee's own type.
#include "flow.hpp"

namespace zebrafix {

SmallVector<CallBase *> callsIn(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  return Calls;
}

bool fitsRegister(Type *T) {
  return T->isPointerTy() || (T->isIntegerTy() && T->getIntegerBitWidth() <= 8 * WordBytes);
}

static bool travelAlike(Type *A, Type *B) { return A == B || (fitsRegister(A) && fitsRegister(B)); }

bool canCall(const CallBase &Call, const Function &F) {
  return F.arg_size() <= Call.arg_size() &&
         (Call.use_empty() || travelAlike(Call.getType(), F.getReturnType())) &&
         all_of(F.args(), [&](const Argument &Parameter) {
           unsigned Index = Parameter.getArgNo();
           return travelAlike(Call.getArgOperand(Index)->getType(), Parameter.getType()) &&
                  Call.getAttributes().hasParamAttr(Index, Attribute::ByVal) ==
                      Parameter.hasByValAttr();
         });
}

// What the receiver would find in the register, or zero where it would find rubbish.
static Value *asType(IRBuilder<> &B, Value *V, Type *T) {
  if (!V || !travelAlike(V->getType(), T))
    return Constant::getNullValue(T);
  if (V->getType() == T)
    return V;
  if (V->getType()->isPointerTy())
    return B.CreatePtrToInt(V, T);
  return T->isPointerTy() ? B.CreateIntToPtr(V, T) : B.CreateZExtOrTrunc(V, T);
}

void callAsDefined(CallBase &Call, Function &F) {
  Call.setCalledOperand(&F);
  if (Call.getFunctionType() == F.getFunctionType() || F.isDeclaration() || F.isVarArg())
    return;
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments;
  for (auto [Index, Parameter] : enumerate(F.args()))
    Arguments.push_back(asType(B, Index < Call.arg_size() ? Call.getArgOperand(Index) : nullptr,
                               Parameter.getType()));
  CallInst *Exact = B.CreateCall(&F, Arguments);
  Exact->setCallingConv(F.getCallingConv());
  Exact->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  if (!Call.use_empty())
    Call.replaceAllUsesWith(asType(B, Exact, Call.getType()));
  Call.eraseFromParent();
}

static SmallVector<Function *> targets(CallBase &Call, const Flow &Complete, const Flow &Pointers) {
  SmallVector<Function *> Found;
  for (Value *Object : Pointers.objects(Call.getCalledOperand()))
    if (auto *F = dyn_cast_or_null<Function>(Object); F && canCall(Call, *F))
      Found.push_back(F);
  // The pointer may have been copied a byte at a time.
  if (Found.empty())
    for (Value *Object : Complete.objects(Call.getCalledOperand()))
      if (auto *F = dyn_cast_or_null<Function>(Object);
          F && F->getFunctionType() == Call.getFunctionType() && !Pointers.escapes(F))
        Found.push_back(F);
  return Found;
}

// Each becomes tests of the pointer and direct calls. The call through the pointer stays last.
void makeCallsDirect(Function &F, const Flow &Complete, const Flow &Pointers) {
  SmallVector<std::pair<CallBase *, SmallVector<Function *>>> Indirect;
  for (CallBase *Call : callsIn(F))
    if (Call->isIndirectCall())
      Indirect.emplace_back(Call, targets(*Call, Complete, Pointers));
  for (auto &[Call, Targets] : Indirect) {
    SmallVector<Metadata *> Direct;
    for (Function *Target : Targets) {
      callAsDefined(versionCallSite(*Call, Target, nullptr), *Target);
      Direct.push_back(ValueAsMetadata::get(Target));
    }
    Call->setMetadata(LeftoverMark, MDNode::get(F.getContext(), Direct));
  }
}

} // namespace zebrafix
