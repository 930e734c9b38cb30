// SPDX-License-Identifier: MIT
// Joins narrow stores to neighbouring bytes. Where their place in a word is unknown, each would
// read back the block that the last one wrote, and wait for it.
#include "shape.hpp"

namespace zebrafix {

static unsigned bytesOf(const StoreInst &Store) {
  return Store.getDataLayout().getTypeStoreSize(Store.getValueOperand()->getType());
}

static bool isNarrowStore(const Instruction &I, const Shapes &All) {
  auto *Store = dyn_cast<StoreInst>(&I);
  Type *T = Store ? Store->getValueOperand()->getType() : nullptr;
  if (!Store || !Store->isSimple() || !T->isIntegerTy() || T->getIntegerBitWidth() % 8)
    return false;
  auto Where = All.of(Store->getPointerOperand()).IfProtected;
  return Where && !Where->isExact() && bytesOf(*Store) < WordBytes;
}

// Replaces Second with a store of both, if it begins where First ends.
static StoreInst *join(StoreInst &First, StoreInst &Second) {
  auto Distance = Second.getPointerOperand()->getPointerOffsetFrom(First.getPointerOperand(),
                                                                   First.getDataLayout());
  unsigned Bytes = bytesOf(First) + bytesOf(Second);
  if (Distance != int64_t(bytesOf(First)) || Bytes > WordBytes)
    return nullptr;
  IRBuilder<> B(&Second);
  auto Wide = [&](StoreInst &Part) {
    return B.CreateZExt(B.CreateFreeze(Part.getValueOperand()), B.getIntNTy(8 * Bytes));
  };
  Value *Low = Wide(First), *Both = B.CreateOr(B.CreateShl(Wide(Second), 8 * bytesOf(First)), Low);
  StoreInst *Joined = B.CreateAlignedStore(Both, First.getPointerOperand(), Align(1));
  First.eraseFromParent();
  Second.eraseFromParent();
  return Joined;
}

void combineStores(Function &F, const Shapes &All, const Flow &Complete) {
  for (BasicBlock &Block : F) {
    StoreInst *Open = nullptr; // it can still move down to here
    for (Instruction &I : make_early_inc_range(Block)) {
      if (isNarrowStore(I, All)) {
        StoreInst *Joined = Open ? join(*Open, cast<StoreInst>(I)) : nullptr;
        Open = Joined ? Joined : cast<StoreInst>(&I);
      } else if (Open && (I.mayReadOrWriteMemory() || I.mayHaveSideEffects())) {
        Value *Other = getLoadStorePointerOperand(&I);
        if (!Other || I.isAtomic() ||
            Complete.overlap(Complete.set(Other), Complete.set(Open->getPointerOperand())))
          Open = nullptr;
      }
    }
  }
}

} // namespace zebrafix
