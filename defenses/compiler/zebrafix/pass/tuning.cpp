// SPDX-License-Identifier: MIT
// Optimisations that pay only where stores are dear. They change speed only.
#include "zebrafix.hpp"

#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

namespace zebrafix {

constexpr unsigned MostInlined = 200;

// The parameter whose memory a short function with no branch or call reads and writes back.
static const Argument *updatedParameter(const Function &F) {
  if (F.hasFnAttribute(Attribute::NoInline) || F.size() != 1 ||
      F.getInstructionCount() > MostInlined)
    return nullptr;
  SmallPtrSet<const Value *, 4> Read;
  const Argument *Updated = nullptr;
  for (const Instruction &I : F.front()) {
    if (isa<AllocaInst>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
      return nullptr;
    const Value *Pointer = getLoadStorePointerOperand(&I);
    const Value *Base = Pointer ? getUnderlyingObject(Pointer) : nullptr;
    if (isa<LoadInst>(I))
      Read.insert(Base);
    else if (isa_and_nonnull<Argument>(Base) && Read.contains(Base))
      Updated = cast<Argument>(Base);
  }
  return Updated;
}

// If LLVM saw that a mask comes from a comparison, it could turn constant-time code into a branch.
static void hideIntegers(CallBase &Call) {
  IRBuilder<> B(&Call);
  for (Use &Given : Call.args())
    if (Type *T = Given->getType(); T->isIntegerTy() && fitsRegister(T) && !isa<Constant>(Given)) {
      auto *Barrier = InlineAsm::get(FunctionType::get(B.getInt64Ty(), B.getInt64Ty(), false), "",
                                     "=r,0", false);
      CallInst *Hidden = B.CreateCall(Barrier, B.CreateZExt(Given, B.getInt64Ty()));
      Hidden->setDoesNotAccessMemory();
      Hidden->setDoesNotThrow();
      Given.set(B.CreateTrunc(Hidden, T));
    }
}

// When calls in a row update the same memory, only the last one's stores are needed.
void inlineRepeatedUpdates(Function &F) {
  MapVector<std::pair<BasicBlock *, Value *>, SmallVector<CallBase *>> Updates;
  for (CallBase *Call : callsIn(F))
    if (Function *Callee = Call->getCalledFunction(); Callee && isInner(*Callee))
      if (const Argument *Updated = updatedParameter(*Callee);
          Updated &&
          Callee->getFnAttribute("target-features") == F.getFnAttribute("target-features"))
        Updates[{Call->getParent(), Call->getArgOperand(Updated->getArgNo())}].push_back(Call);
  for (auto &[Target, Calls] : Updates)
    for (CallBase *Call : Calls)
      if (InlineFunctionInfo Info; Calls.size() > 1) {
        hideIntegers(*Call);
        InlineFunction(*Call, Info);
      }
}

// The stores are assembly by now, so this can only move arithmetic to vector registers.
void vectoriseArithmetic(Function &F, FunctionAnalysisManager &Analyses) {
  // Wider registers could not be spilled.
  F.addFnAttr("prefer-vector-width", "128");
  F.removeFnAttr(Attribute::NoImplicitFloat);
  // zebrafix-ld has turned it off, for the run that would have made vector stores.
  static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup("vectorize-slp"))->setValue(true);
  SLPVectorizerPass().run(F, Analyses);
  F.addFnAttr(Attribute::NoImplicitFloat);
  Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace zebrafix
