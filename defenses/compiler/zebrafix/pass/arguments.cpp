// SPDX-License-Identifier: MIT
// The code generator would push the arguments that do not fit in registers, so between protected
// functions they go through fresh blocks in the caller's frame.
#include "zebrafix.hpp"

namespace zebrafix {

// preserve_none has two more on x86-64, but a stack probe overwrites the first, r11.
static unsigned registersFor(const Function &F) {
  if (Triple(F.getParent()->getTargetTriple()).isAArch64())
    return 8;
  return F.getCallingConv() == CallingConv::PreserveNone ? 10 : 6;
}

static SmallVector<unsigned> overflowing(const Function &F) {
  unsigned Needed = 0;
  for (const Argument &Each : F.args())
    Needed += fitsRegister(Each.getType()) ? 1 : 2 * Each.getType()->isIntegerTy();
  SmallVector<unsigned> Moved;
  if (Needed <= registersFor(F))
    return Moved;
  // One more register holds the address of the rest.
  for (const Argument &Each : reverse(F.args()))
    if (fitsRegister(Each.getType()) && Needed + 1 - Moved.size() > registersFor(F))
      Moved.push_back(Each.getArgNo());
  return Moved;
}

static Value *word(IRBuilder<> &B, Value *Blocks, size_t Index) {
  return B.CreatePtrAdd(B.CreateAddrSpaceCast(Blocks, B.getPtrTy(StorageSpace)),
                        B.getInt64(Index * BlockBytes + dataOffset()));
}

static void passInBlocks(CallInst &Call, ArrayRef<unsigned> Moved, Function &Callee) {
  IRBuilder<> B(&Call);
  AllocaInst *Blocks = IRBuilder<>(&*Call.getFunction()->getEntryBlock().begin())
                           .CreateAlloca(ArrayType::get(B.getInt128Ty(), Moved.size()));
  Blocks->setAlignment(Align(BlockBytes));
  for (auto [Index, Number] : enumerate(Moved)) {
    Value *Given = Call.getArgOperand(Number);
    B.CreateStore(Given->getType()->isPointerTy() ? B.CreatePtrToInt(Given, B.getInt64Ty())
                                                  : B.CreateZExt(Given, B.getInt64Ty()),
                  word(B, Blocks, Index));
  }
  SmallVector<Value *> Kept;
  for (auto [Number, Given] : enumerate(Call.args()))
    if (!is_contained(Moved, Number))
      Kept.push_back(Given);
  Kept.push_back(Blocks);
  CallInst *Shorter = B.CreateCall(&Callee, Kept);
  Shorter->setCallingConv(Callee.getCallingConv());
  Call.replaceAllUsesWith(Shorter);
  Call.eraseFromParent();
}

static void shorten(Function &F, ArrayRef<unsigned> Moved) {
  SmallVector<Type *> Types;
  for (Argument &Each : F.args())
    if (!is_contained(Moved, Each.getArgNo()))
      Types.push_back(Each.getType());
  Types.push_back(PointerType::get(F.getContext(), 0));
  Function *Shorter = Function::Create(FunctionType::get(F.getReturnType(), Types, false),
                                       F.getLinkage(), "", F.getParent());
  Shorter->copyAttributesFrom(&F);
  Shorter->setAttributes(
      AttributeList::get(F.getContext(), F.getAttributes().getFnAttrs(), {}, {}));
  Shorter->copyMetadata(&F, 0);
  Shorter->setIsNewDbgInfoFormat(F.IsNewDbgInfoFormat);
  Shorter->takeName(&F);
  Shorter->splice(Shorter->begin(), &F);

  IRBuilder<> B(&*Shorter->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Argument *Next = Shorter->arg_begin(), *Blocks = Shorter->getArg(Types.size() - 1);
  for (Argument &Each : F.args()) {
    const unsigned *Found = find(Moved, Each.getArgNo());
    if (Found == Moved.end()) {
      Each.replaceAllUsesWith(Next++);
      continue;
    }
    Value *Bits = B.CreateLoad(B.getInt64Ty(), word(B, Blocks, Found - Moved.begin()));
    Each.replaceAllUsesWith(Each.getType()->isPointerTy() ? B.CreateIntToPtr(Bits, Each.getType())
                                                          : B.CreateTrunc(Bits, Each.getType()));
  }
  for (User *U : make_early_inc_range(F.users()))
    passInBlocks(*cast<CallInst>(U), Moved, *Shorter);
  F.eraseFromParent();
}

void keepArgumentsOffStack(Module &M) {
  for (Function *F : SmallVector<Function *>(make_pointer_range(make_filter_range(M, isInner))))
    if (SmallVector<unsigned> Moved = overflowing(*F); !Moved.empty())
      shorten(*F, Moved);
}

} // namespace zebrafix
