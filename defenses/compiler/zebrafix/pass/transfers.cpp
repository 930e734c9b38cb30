// SPDX-License-Identifier: MIT
// read(), getrandom(), write() and their like. The kernel cannot use our layout, so the data goes
// through new pages, which are written once and unmapped.
#include "flow.hpp"

namespace zebrafix {
namespace {

// How much of the buffer the call has filled.
enum class Filled { Nothing, Result, AllIfZero, All };

struct Signature {
  unsigned Buffer, Bytes;
  Filled Fills;
  unsigned Count = 0; // if the size is that of one item, the operand that counts them
};

} // namespace

static std::optional<Signature> ofSystemCall(const CallBase &Call) {
  auto *Number = Call.arg_size() > 2 ? dyn_cast<ConstantInt>(Call.getArgOperand(0)) : nullptr;
  bool Arm = Triple(Call.getModule()->getTargetTriple()).isAArch64();
  if (Number && Number->equalsInt(Arm ? 278 : 318))
    return Signature{1, 2, Filled::Result}; // getrandom
  if (Number && Number->equalsInt(Arm ? 63 : 0))
    return Signature{2, 3, Filled::Result}; // read
  if (Number && Number->equalsInt(Arm ? 64 : 1))
    return Signature{2, 3, Filled::Nothing}; // write
  return std::nullopt;
}

static std::optional<Signature> signatureOf(const CallBase &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  auto Found = Name == "syscall"
                   ? ofSystemCall(Call)
                   : StringSwitch<std::optional<Signature>>(Name)
                         .Case("getrandom", Signature{0, 1, Filled::Result})
                         .Case("getentropy", Signature{0, 1, Filled::AllIfZero})
                         .Case("arc4random_buf", Signature{0, 1, Filled::All})
                         .Cases("read", "pread", "pread64", "recv", "recvfrom", "__read_chk",
                                "__pread_chk", "__pread64_chk", "__recv_chk", "__recvfrom_chk",
                                Signature{1, 2, Filled::Result})
                         .Cases("fread", "fread_unlocked", Signature{0, 1, Filled::Result, 2})
                         .Case("__fread_chk", Signature{0, 2, Filled::Result, 3})
                         .Cases("write", "pwrite", "pwrite64", "send", "sendto",
                                Signature{1, 2, Filled::Nothing})
                         .Cases("fwrite", "fwrite_unlocked", Signature{0, 1, Filled::Nothing, 2})
                         .Default(std::nullopt);
  return Found && std::max(Found->Bytes, Found->Count) < Call.arg_size() ? Found : std::nullopt;
}

Library transferKind(const CallBase &Call) {
  auto Found = signatureOf(Call);
  return !Found                            ? Library::None
         : Found->Fills == Filled::Nothing ? Library::Send
                                           : Library::Receive;
}

unsigned bufferOperand(const CallBase &Call) { return signatureOf(Call)->Buffer; }

static Value *bytesFilled(IRBuilder<> &B, CallInst &Call, const Signature &Its, Value *Bytes) {
  if (Its.Fills == Filled::All)
    return Bytes;
  Value *Result = B.CreateSExt(&Call, B.getInt64Ty());
  if (Its.Fills == Filled::AllIfZero)
    return B.CreateSelect(B.CreateIsNull(Result), Bytes, B.getInt64(0));
  if (Its.Count)
    return B.CreateMul(Result, Call.getArgOperand(Its.Bytes));
  // recv() can report more than it stored.
  return B.CreateBinaryIntrinsic(Intrinsic::umin, Bytes,
                                 B.CreateBinaryIntrinsic(Intrinsic::smax, Result, B.getInt64(0)));
}

void goThroughPages(CallInst &Call) {
  Signature Its = *signatureOf(Call);
  Module &M = *Call.getModule();
  IRBuilder<> B(&Call);
  Value *Given = Call.getArgOperand(Its.Buffer);
  Value *Buffer = B.CreateBitOrPointerCast(Given, B.getPtrTy());
  Value *Bytes = B.CreateZExt(Call.getArgOperand(Its.Bytes), B.getInt64Ty());
  if (Its.Count)
    Bytes = B.CreateMul(Bytes, Call.getArgOperand(Its.Count));

  Instruction *IfProtected, *IfPlain;
  SplitBlockAndInsertIfThenElse(B.CreateIsNeg(B.CreatePtrToInt(Buffer, B.getInt64Ty())),
                                Call.getIterator(), &IfProtected, &IfPlain);
  auto *Through = cast<CallInst>(Call.clone());
  B.SetInsertPoint(IfProtected);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Value *Pages = B.CreateCall(M.getFunction("zebrafix_map"), Bytes);
  Through->setArgOperand(Its.Buffer, B.CreateBitOrPointerCast(Pages, Given->getType()));
  if (Its.Fills == Filled::Nothing)
    B.CreateMemCpy(Pages, Align(1), Buffer, Align(1), Bytes);
  B.Insert(Through);
  if (Its.Fills != Filled::Nothing)
    B.CreateMemCpy(Buffer, Align(1), Pages, Align(1), bytesFilled(B, *Through, Its, Bytes));
  B.CreateCall(M.getFunction("zebrafix_unmap"), {Pages, Bytes});

  if (!Call.getType()->isVoidTy()) {
    PHINode *Result = PHINode::Create(Call.getType(), 2, "", Call.getIterator());
    Call.replaceAllUsesWith(Result);
    Result->addIncoming(Through, IfProtected->getParent());
    Result->addIncoming(&Call, IfPlain->getParent());
  }
  Call.moveBefore(IfPlain);
}

} // namespace zebrafix
