// SPDX-License-Identifier: MIT
// The last step on the IR: each store of a word becomes one store of a block with a new counter.
// It is inline assembly, so that no later pass can split it or fold the counter.
#include "target.hpp"

namespace zebrafix {

static const char MergesAttribute[] = "zebrafix-merges";

static Value *flat(IRBuilderBase &B, Value *Word, int Offset) {
  return B.CreatePtrAdd(B.CreateAddrSpaceCast(Word, B.getPtrTy()), B.getInt64(Offset));
}

static CallInst *callAssembly(IRBuilderBase &B, const std::string &Text, StringRef Constraints,
                              ArrayRef<Value *> Operands = {}) {
  SmallVector<Type *> Types(map_range(Operands, [](Value *Each) { return Each->getType(); }));
  return B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), Types, false), Text,
                                     Constraints.ltrim(','), true),
                      Operands);
}

// Other functions fetch the counter for each store.
static CallInst *useCounter(IRBuilderBase &B, std::string Text, std::string Constraints,
                            ArrayRef<Value *> Operands) {
  Function &F = *B.GetInsertBlock()->getParent();
  Assembly Asm(*F.getParent());
  if (!holdsCounter(F)) {
    Text = Asm.loadCounter() + Text + Asm.saveCounter();
    Constraints += Asm.clobbers();
  }
  CallInst *Call = callAssembly(B, Text, Constraints, Operands);
  if (StringRef(Constraints).starts_with("=*m"))
    Call->addParamAttr(0, Attribute::get(B.getContext(), Attribute::ElementType, B.getInt128Ty()));
  return Call;
}

// Stores may share a counter value if they are to different blocks: it only has to be new for each.
static bool needsStep(StoreInst &Store, SmallVectorImpl<Value *> &SinceStep) {
  Value *Word = Store.getPointerOperand();
  bool Shares = !SinceStep.empty() && all_of(SinceStep, [&](Value *Earlier) {
    return Word->getPointerOffsetFrom(Earlier, Store.getDataLayout()).value_or(0) != 0;
  });
  if (!Shares)
    SinceStep.clear();
  SinceStep.push_back(Word);
  return !Shares || !holdsCounter(*Store.getFunction());
}

static void makeFresh(StoreInst &Store, bool Step) {
  IRBuilder<> B(&Store);
  Assembly Asm(*Store.getModule());
  useCounter(B, (Step ? Asm.step() : "") + Asm.gather("$1") + Asm.seal() + Asm.store("$0"), "=*m,r",
             {flat(B, Store.getPointerOperand(), -int(dataOffset())),
              B.CreateBitOrPointerCast(Store.getValueOperand(), B.getInt64Ty())});
  Store.eraseFromParent();
}

void mergeAtomically(IRBuilderBase &B, Value *Word, Value *Bits, Value *Kept) {
  Assembly Asm(*B.GetInsertBlock()->getModule());
  useCounter(B, Asm.merge(), Asm.mergeConstraints(),
             {flat(B, Word, -int(dataOffset())), Bits, Kept})
      ->addFnAttr(Attribute::get(B.getContext(), MergesAttribute));
}

void seedCounter(IRBuilderBase &B) {
  Assembly Asm(*B.GetInsertBlock()->getModule());
  callAssembly(B, Asm.seed(), Asm.clobbers() + (Asm.Arm ? "" : ",~{rax},~{r11}") + ",~{memory}");
}

static void markDepth(AllocaInst &Array) {
  IRBuilder<> B(Array.getNextNode());
  Assembly Asm(*Array.getModule());
  callAssembly(B, Asm.markDepth(), Asm.Arm ? "r,~{x16},~{cc}" : "r,~{r10},~{flags}", &Array);
}

static void joinHalves(LoadInst &Load) {
  IRBuilder<> B(&Load);
  auto Half = [&](int Offset) {
    Value *At = flat(B, Load.getPointerOperand(), Offset);
    return B.CreateZExt(B.CreateLoad(B.getInt32Ty(), At, Load.isVolatile()), B.getInt64Ty());
  };
  Value *Low = Half(0), *Word = B.CreateOr(B.CreateShl(Half(WordBytes), 32), Low);
  Load.replaceAllUsesWith(B.CreateBitOrPointerCast(Word, Load.getType()));
  Load.eraseFromParent();
}

void makeStoresFresh(Function &F) {
  unsigned Stores = 0, ByHelper = 0;
  SmallVector<Value *> SinceStep;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (I.isTerminator() || (isa<CallBase>(I) && I.mayWriteToMemory()))
      SinceStep.clear();
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      Function *Callee = Call->getCalledFunction();
      Stores += Call->hasFnAttr(MergesAttribute);
      ByHelper += Callee && isHelper(*Callee) && !Callee->getReturnType()->isIntegerTy();
    }
    if (auto *Array = dyn_cast<AllocaInst>(&I); Array && !Array->isStaticAlloca() && isInner(F))
      markDepth(*Array);
    if (!isa<LoadInst, StoreInst>(I) || getLoadStoreAddressSpace(&I) != StorageSpace)
      continue;
    if (auto *Store = dyn_cast<StoreInst>(&I))
      makeFresh(*Store, needsStep(*Store, SinceStep)), ++Stores;
    else if (dmpMode())
      joinHalves(cast<LoadInst>(I));
  }
  if (Stores && !holdsCounter(F)) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    seedCounter(B);
  }
  if (Stores + ByHelper && !isHelper(F))
    note(F, {}, "fresh stores: " + Twine(Stores + ByHelper));
}

} // namespace zebrafix
