// SPDX-License-Identifier: MIT
// What the pass knows of the C library, and its own forms of memcpy() and the like.
#include "flow.hpp"

namespace zebrafix {

// Up to this many bytes, a copy or a fill of known size becomes loads and stores with no loop.
constexpr uint64_t UnrolledBytes = 256;
// With pointers of either kind each is much code, so a program with more calls helpers.
constexpr unsigned MostOfEitherKind = 32;

// The plain function's name, for an intrinsic or for a checking form from _FORTIFY_SOURCE.
static StringRef plainName(const CallBase &Call) {
  if (isa<MemIntrinsic>(Call))
    return isa<MemSetInst>(Call) ? "memset" : isa<MemMoveInst>(Call) ? "memmove" : "memcpy";
  Function *Callee = Call.getCalledFunction();
  StringRef Name = Callee ? Callee->getName() : "";
  // For clang, glibc's checking printf() and its like are static functions with C++ names.
  if (unsigned Length; Name.contains("_object_size") && Callee->isVarArg() &&
                       Name.consume_front("_ZL") && !Name.consumeInteger(10, Length))
    return Name.take_front(Length);
  if (!Callee || !Callee->isDeclaration())
    return "";
  if (Name.starts_with("__") && Name.ends_with("_chk"))
    return Name.drop_front(2).drop_back(4);
  return Name == "bcmp" ? "memcmp" : Name;
}

StringRef calleeName(const CallBase &Call) {
  return plainName(Call).empty() ? Call.getCalledOperand()->getName() : plainName(Call);
}

// They work on locks, paths, descriptors and times.
static bool takesNoSecret(StringRef Name) {
  static const StringSet<> Known = {"__assert_fail", "__errno_location",
                                    "abort",         "clock_gettime",
                                    "close",         "exit",
                                    "fclose",        "fcntl",
                                    "fcntl64",       "feof",
                                    "ferror",        "fflush",
                                    "fopen",         "fopen64",
                                    "fstat",         "fstat64",
                                    "getenv",        "getpid",
                                    "gettimeofday",  "nanosleep",
                                    "open",          "open64",
                                    "__open_2",      "__open64_2",
                                    "poll",          "setbuf",
                                    "stat",          "stat64",
                                    "sysconf",       "time"};
  return Known.contains(Name) || Name.starts_with("pthread_mutexattr") ||
         Name.starts_with("pthread_cond") || Name.starts_with("pthread_rwlock") ||
         Name.starts_with("pthread_spin");
}

Library libraryKind(const CallBase &Call) {
  StringRef Name = isa<CallInst>(Call) ? plainName(Call) : "";
  if (Name.empty())
    return Library::None;
  if (Library What = transferKind(Call); What != Library::None)
    return What;
  if (Name.starts_with("pthread_mutex_") && !Call.arg_empty())
    return Library::Lock;
  if (takesNoSecret(Name))
    return Library::Public;
  return StringSwitch<Library>(Name)
      .Cases("memcpy", "memmove", Library::Copy)
      .Cases("memset", "explicit_bzero", Library::Fill)
      .Cases("memcmp", "strcmp", "strlen", Library::Read)
      .Cases("malloc", "calloc", "aligned_alloc", Library::Allocate)
      .Case("realloc", Library::Resize)
      .Case("free", Library::Free)
      .Cases("printf", "fprintf", "sprintf", "snprintf", "puts", "fputs", "fgets", Library::Text)
      .Cases("strchr", "strrchr", "strstr", "strncmp", "strnlen", "memchr", Library::Text)
      .Cases("strcpy", "strncpy", "strcat", "strtol", "strtoul", "strtoll", Library::Text)
      .Default(Library::None);
}

// A call through a pointer to one of them then has a target that we can change.
void wrapLibraryPointers(Module &M) {
  for (Function *F : SmallVector<Function *>(make_pointer_range(M))) {
    if (!F->isDeclaration() || F->isVarArg() || F->hasExternalWeakLinkage() ||
        !F->hasAddressTaken())
      continue;
    Function *Wrapper = Function::Create(F->getFunctionType(), GlobalValue::InternalLinkage,
                                         F->getName() + ".pointer", M);
    IRBuilder<> B(BasicBlock::Create(M.getContext(), "", Wrapper));
    CallInst *Call = B.CreateCall(F, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
    Call->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Call);
    if (libraryKind(*Call) == Library::None)
      Wrapper->eraseFromParent();
    else
      F->replaceUsesWithIf(Wrapper, [](Use &U) {
        auto *User = dyn_cast<CallBase>(U.getUser());
        return !User || !User->isCallee(&U);
      });
  }
}

static void unroll(IRBuilder<> &B, StringRef Name, ArrayRef<Value *> Arguments, bool Volatile) {
  uint64_t Bytes = cast<ConstantInt>(Arguments[2])->getZExtValue();
  auto At = [&](Value *Start, uint64_t Offset) {
    return B.CreateConstGEP1_64(B.getInt8Ty(), Start, Offset);
  };
  SmallVector<std::pair<uint64_t, Value *>> Held;
  for (uint64_t Offset = 0; Offset < Bytes; Offset += WordBytes) {
    unsigned Bits = 8 * std::min<uint64_t>(WordBytes, Bytes - Offset);
    Type *Piece = B.getIntNTy(Bits);
    Value *Data;
    if (Name == "memset")
      Data = B.CreateMul(B.CreateZExt(B.CreateTrunc(Arguments[1], B.getInt8Ty()), Piece),
                         B.getInt(APInt::getSplat(Bits, APInt(8, 1))));
    else
      Data = B.CreateAlignedLoad(Piece, At(Arguments[1], Offset), Align(1), Volatile);
    if (Name == "memmove")
      Held.emplace_back(Offset, Data);
    else
      B.CreateAlignedStore(Data, At(Arguments[0], Offset), Align(1), Volatile);
  }
  for (auto [Offset, Data] : Held)
    B.CreateAlignedStore(Data, At(Arguments[0], Offset), Align(1), Volatile);
}

static void expand(CallInst &Call, bool Inline) {
  IRBuilder<> B(&Call);
  StringRef Name = plainName(Call);
  SmallVector<Value *> Arguments(Call.args());
  auto *Intrinsic = dyn_cast<MemIntrinsic>(&Call);
  bool Wipes = Name == "explicit_bzero";
  if (Wipes) {
    Name = "memset";
    Arguments.insert(Arguments.begin() + 1, B.getInt32(0));
  }
  if (Call.getCalledFunction()->getName().ends_with("_chk")) {
    Value *Overflows = B.CreateICmpUGT(Arguments[2], Arguments[3]);
    IRBuilder<>(SplitBlockAndInsertIfThen(Overflows, &Call, true))
        .CreateIntrinsic(Intrinsic::trap, {}, {});
    B.SetInsertPoint(&Call);
  }

  auto *Bytes = libraryKind(Call) == Library::Read ? nullptr : dyn_cast<ConstantInt>(Arguments[2]);
  Value *Result = Arguments[0];
  CallInst *Loop = nullptr;
  if (Inline && Bytes && Bytes->getZExtValue() <= UnrolledBytes) {
    unroll(B, Name, Arguments, Wipes || (Intrinsic && Intrinsic->isVolatile()));
  } else {
    Function *Ours = Call.getModule()->getFunction(("zebrafix_inline_" + Name).str());
    Arguments.truncate(Ours->arg_size());
    for (auto [Given, Parameter] : zip(Arguments, Ours->args()))
      if (Given->getType()->isIntegerTy())
        Given = B.CreateZExtOrTrunc(Given, Parameter.getType());
    Result = Inline ? Loop = B.CreateCall(Ours, Arguments) : callHelper(B, Name, Arguments);
  }
  if (!Call.getType()->isVoidTy())
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
  if (InlineFunctionInfo Info; Loop)
    InlineFunction(*Loop, Info);
}

void redirectToHelper(CallInst &Call) { expand(Call, false); }

static bool isTiny(const CallBase &Call) {
  auto *Intrinsic = dyn_cast<MemIntrinsic>(&Call);
  auto *Bytes = Intrinsic ? dyn_cast<ConstantInt>(Intrinsic->getLength()) : nullptr;
  return Bytes && Bytes->getZExtValue() <= 2 * WordBytes;
}

void expandLibraryCalls(Module &M, const Flow &Complete) {
  auto MayBeProtected = [&](Value *Given) { return Complete.kind(Given) != Kind::Plain; };
  SmallVector<CallInst *> Inlined, OfEitherKind, Transfers, Locks;
  for (Function &F : M)
    for (CallBase *Each : callsIn(F)) {
      Library What = libraryKind(*Each);
      auto *Call = dyn_cast<CallInst>(Each);
      auto Has = [&](Kind Wanted) {
        return any_of(Call->args(), [&](Value *Given) {
          return Given->getType()->isPointerTy() && Complete.kind(Given) == Wanted;
        });
      };
      if (is_contained({Library::Send, Library::Receive}, What) &&
          MayBeProtected(Call->getArgOperand(bufferOperand(*Call))))
        Transfers.push_back(Call);
      if (What == Library::Lock && MayBeProtected(Call->getArgOperand(0)))
        Locks.push_back(Call);
      if (!worksOnMemory(What) || !(Has(Kind::Protected) || Has(Kind::Either)))
        continue;
      if (isTiny(*Call))
        Inlined.push_back(Call);
      else if (isInner(F))
        (Has(Kind::Either) ? OfEitherKind : Inlined).push_back(Call);
    }
  if (OfEitherKind.size() <= MostOfEitherKind)
    append_range(Inlined, OfEitherKind);
  for (CallInst *Call : Locks) {
    IRBuilder<> B(Call);
    Call->setArgOperand(0, B.CreateCall(M.getFunction("zebrafix_mutex"),
                                        {Call->getArgOperand(0), B.getInt32(dmpMode()),
                                         B.getInt32(calleeName(*Call) == "pthread_mutex_init")}));
  }
  for (CallInst *Call : Transfers)
    goThroughPages(*Call);
  for (CallInst *Call : Inlined)
    expand(*Call, true);
}

} // namespace zebrafix
