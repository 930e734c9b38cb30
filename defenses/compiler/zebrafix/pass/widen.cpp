// SPDX-License-Identifier: MIT
// A loop that copies bytes would write each block eight times. LLVM leaves it if the two buffers
// may overlap, so this tests that at run time, and copies words if it can.
#include "zebrafix.hpp"

namespace zebrafix {

static StoreInst *onlyByteCopy(Loop &L) {
  StoreInst *Store = nullptr;
  for (Instruction &I : *L.getHeader()) {
    if (any_of(I.users(), [&](User *U) { return !L.contains(cast<Instruction>(U)); }))
      return nullptr;
    if (I.mayHaveSideEffects() && (!isa<StoreInst>(I) || I.isVolatile() || I.isAtomic() || Store))
      return nullptr;
    if (isa<StoreInst>(I))
      Store = cast<StoreInst>(&I);
  }
  auto *Load = Store ? dyn_cast<LoadInst>(Store->getValueOperand()) : nullptr;
  return Load && L.contains(Load) && Load->getType()->isIntegerTy(8) ? Store : nullptr;
}

static const SCEV *firstOfRun(Value *Pointer, Loop &L, ScalarEvolution &Evolution) {
  auto *Run = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Pointer));
  bool Upward = Run && Run->getLoop() == &L && Run->getStepRecurrence(Evolution)->isOne();
  return Upward && Pointer->getType()->getPointerAddressSpace() == 0 ? Run->getStart() : nullptr;
}

static bool widen(Loop &L, ScalarEvolution &Evolution) {
  BasicBlock *Before = L.getLoopPreheader(), *After = L.getExitBlock();
  StoreInst *Store = L.getNumBlocks() == 1 && Before && After ? onlyByteCopy(L) : nullptr;
  if (!Store)
    return false;
  Value *Source = cast<LoadInst>(Store->getValueOperand())->getPointerOperand();
  const SCEV *FirstTo = firstOfRun(Store->getPointerOperand(), L, Evolution),
             *FirstFrom = firstOfRun(Source, L, Evolution),
             *Taken = Evolution.getBackedgeTakenCount(&L);
  Instruction *Jump = Before->getTerminator();
  SCEVExpander Expander(Evolution, Store->getDataLayout(), "widen");
  if (!FirstTo || !FirstFrom || isa<SCEVCouldNotCompute>(Taken) ||
      any_of(ArrayRef{FirstTo, FirstFrom, Taken},
             [&](const SCEV *Each) { return !Expander.isSafeToExpandAt(Each, Jump); }))
    return false;

  IRBuilder<> B(Jump);
  Value *To = Expander.expandCodeFor(FirstTo, nullptr, Jump);
  Value *From = Expander.expandCodeFor(FirstFrom, nullptr, Jump);
  Value *Bytes =
      B.CreateAdd(B.CreateZExtOrTrunc(Expander.expandCodeFor(Taken, nullptr, Jump), B.getInt64Ty()),
                  B.getInt64(1));
  Value *Ahead =
      B.CreateSub(B.CreatePtrToInt(To, B.getInt64Ty()), B.CreatePtrToInt(From, B.getInt64Ty()));
  BasicBlock *Wide = BasicBlock::Create(B.getContext(), "", Before->getParent(), After);
  B.CreateCondBr(B.CreateICmpUGE(Ahead, Bytes), Wide, L.getHeader());
  Jump->eraseFromParent();
  B.SetInsertPoint(Wide);
  B.SetCurrentDebugLocation(Store->getDebugLoc());
  B.CreateMemMove(To, Align(1), From, Align(1), Bytes);
  B.CreateBr(After);
  for (PHINode &Phi : After->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(L.getHeader()), Wide);
  // The loop is now for overlapping buffers only.
  L.setLoopAlreadyUnrolled();
  addStringMetadataToLoop(&L, "zebrafix.widened", 1);
  return true;
}

void widenByteLoops(Function &F, FunctionAnalysisManager &Analyses) {
  if (!Analyses.getResult<TargetLibraryAnalysis>(F).has(LibFunc_memmove) ||
      is_contained({"memcpy", "memmove"}, F.getName()))
    return;
  auto WidenOne = [&] {
    return any_of(Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder(), [&](Loop *L) {
      return !findStringMetadataForLoop(L, "zebrafix.widened") &&
             widen(*L, Analyses.getResult<ScalarEvolutionAnalysis>(F));
    });
  };
  while (WidenOne())
    Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace zebrafix
