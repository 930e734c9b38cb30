// SPDX-License-Identifier: MIT
// Gives each protected object storage of twice its size, where it was: stack, data or heap.
#include "zebrafix.hpp"

namespace zebrafix {

static SmallVector<Constant *> protectedGlobals(Module &M) {
  SmallVector<Constant *> Found;
  for (GlobalVariable &Global : M.globals())
    if (isProtectedObject(Global))
      Found.push_back(&Global);
  return Found;
}

static bool mentions(const Constant *C, bool AnyAddress) {
  if (isa<GlobalValue, BlockAddress>(C))
    return AnyAddress || isProtectedObject(*C);
  return any_of(C->operands(),
                [&](Value *Part) { return mentions(cast<Constant>(Part), AnyAddress); });
}

// Returns Initial without its addresses, which B stores instead.
static Constant *takeAddresses(IRBuilder<> &B, Constant *Initial, Value *At, bool All) {
  if (!mentions(Initial, All))
    return Initial;
  Type *Whole = Initial->getType();
  if (!isa<ConstantStruct, ConstantArray>(Initial)) {
    B.CreateAlignedStore(Initial, At, Align(1));
    return Constant::getNullValue(Whole);
  }
  SmallVector<Constant *> Parts;
  for (auto [Index, Part] : enumerate(Initial->operands()))
    Parts.push_back(
        takeAddresses(B, cast<Constant>(Part), B.CreateConstGEP2_32(Whole, At, 0, Index), All));
  if (auto *Array = dyn_cast<ArrayType>(Whole))
    return ConstantArray::get(Array, Parts);
  return ConstantStruct::get(cast<StructType>(Whole), Parts);
}

// No relocation can halve an address or split it, so a constructor stores those.
bool deferPointerInitialisers(Module &M) {
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    if (mentions(Alias.getAliasee(), false)) {
      Alias.replaceAllUsesWith(Alias.getAliasee());
      Alias.eraseFromParent();
    }
  IRBuilder<> B(M.getContext());
  for (GlobalVariable &Global : M.globals()) {
    bool All = isProtectedObject(Global);
    if (!Global.hasInitializer() || !mentions(Global.getInitializer(), All))
      continue;
    if (Global.isThreadLocal())
      return fail(Global, "the thread-local `" + Global.getName() +
                              "` starts as an address; assign it at run time"),
             false;
    if (!B.GetInsertBlock()) {
      Function *Start = Function::Create(FunctionType::get(B.getVoidTy(), false),
                                         GlobalValue::InternalLinkage, "zebrafix_start", M);
      B.SetInsertPoint(
          ReturnInst::Create(M.getContext(), BasicBlock::Create(M.getContext(), "", Start)));
    }
    Global.setConstant(false);
    Global.setInitializer(takeAddresses(B, Global.getInitializer(), &Global, All));
  }
  if (B.GetInsertBlock())
    appendToGlobalCtors(M, B.GetInsertBlock()->getParent(), 0);
  convertUsersOfConstantsToInstructions(protectedGlobals(M));
  return true;
}

static Value *pointerTo(Value *Storage, Instruction *Before) {
  IRBuilder<> B(Before);
  Value *Half = B.CreateLShr(B.CreatePtrToInt(Storage, B.getInt64Ty()), 1);
  return B.CreateIntToPtr(B.CreateOr(Half, Tag), B.getPtrTy());
}

// Accesses that know their object have a cast of it as their base. All else gets the pointer.
static void replace(Value &Object, Value *Storage) {
  DenseMap<BasicBlock *, Value *> AtEnd; // a phi must get one value from each predecessor
  for (Use &U : make_early_inc_range(Object.uses())) {
    auto *User = cast<Instruction>(U.getUser());
    if (isa<AddrSpaceCastInst>(User) && User->getType()->getPointerAddressSpace() == StorageSpace) {
      U.set(Storage);
    } else if (auto *Phi = dyn_cast<PHINode>(User)) {
      Value *&Pointer = AtEnd[Phi->getIncomingBlock(U)];
      if (!Pointer)
        Pointer = pointerTo(Storage, Phi->getIncomingBlock(U)->getTerminator());
      U.set(Pointer);
    } else {
      U.set(pointerTo(Storage, User));
    }
  }
}

static void relocate(AllocaInst &Object) {
  IRBuilder<> B(&Object);
  uint64_t Each = Object.getDataLayout().getTypeAllocSize(Object.getAllocatedType());
  Value *Bytes =
      B.CreateMul(B.CreateZExtOrTrunc(Object.getArraySize(), B.getInt64Ty()), B.getInt64(Each));
  Value *Words = B.CreateLShr(B.CreateAdd(Bytes, B.getInt64(WordBytes - 1)), 3);
  // Aligned by hand: the code generator would do it with a frame pointer.
  uint64_t Alignment = 2 * std::max<uint64_t>(Object.getAlign().value(), WordBytes);
  uint64_t Slack = Alignment - BlockBytes;
  AllocaInst *Space = B.CreateAlloca(
      B.getInt8Ty(), B.CreateAdd(B.CreateShl(Words, 4), B.getInt64(Slack)), Object.getName());
  Space->setAlignment(Align(BlockBytes));
  Value *Storage = Space;
  if (Slack)
    Storage = B.CreateIntrinsic(B.getPtrTy(), Intrinsic::ptrmask,
                                {B.CreatePtrAdd(Space, B.getInt64(Slack)), B.getInt64(-Alignment)});
  for (User *U : make_early_inc_range(Object.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U)) {
      Marker->setArgOperand(0, B.getInt64(-1));
      Marker->setArgOperand(1, Space);
    }
  replace(Object, Storage);
  Object.eraseFromParent();
}

// As it would be in the data segment. It holds no address by now.
static void layOut(Constant *C, MutableArrayRef<uint8_t> Bytes, const DataLayout &Layout) {
  Type *T = C->getType();
  if (C->isNullValue() || isa<UndefValue>(C))
    return;
  if (auto *Record = dyn_cast<StructType>(T)) {
    for (auto [Index, At] : enumerate(Layout.getStructLayout(Record)->getMemberOffsets()))
      layOut(C->getAggregateElement(Index), Bytes.drop_front(At), Layout);
    return;
  }
  if (auto *Array = dyn_cast<ArrayType>(T)) {
    uint64_t Each = Layout.getTypeAllocSize(Array->getElementType());
    for (uint64_t Index = 0; Index < Array->getNumElements(); ++Index)
      layOut(C->getAggregateElement(Index), Bytes.drop_front(Index * Each), Layout);
    return;
  }
  if (T->isPtrOrPtrVectorTy())
    C = ConstantFoldCastOperand(Instruction::PtrToInt, C, Layout.getIntPtrType(T), Layout);
  auto *Bits = dyn_cast_or_null<ConstantInt>(ConstantFoldCastOperand(
      Instruction::BitCast, C, IntegerType::get(T->getContext(), Layout.getTypeSizeInBits(T)),
      Layout));
  if (Bits)
    return StoreIntToMemory(Bits->getValue(), Bytes.data(), Layout.getTypeStoreSize(T));
  auto *Vector = dyn_cast<FixedVectorType>(T);
  if (!Vector || !C->getAggregateElement(0u))
    return fail(*C, "a protected variable's first value is no number; assign it at run time");
  for (unsigned Index = 0; Index < Vector->getNumElements(); ++Index)
    layOut(C->getAggregateElement(Index),
           Bytes.drop_front(Index * Layout.getTypeStoreSize(Vector->getElementType())), Layout);
}

static Constant *interleaved(GlobalVariable &Object) {
  const DataLayout &Layout = Object.getDataLayout();
  uint64_t Bytes = Layout.getTypeAllocSize(Object.getValueType());
  uint64_t Doubled = 2 * alignTo(Bytes, WordBytes), Chunk = dmpMode() ? WordBytes / 2 : WordBytes;
  if (Object.getInitializer()->isNullValue())
    return ConstantAggregateZero::get(
        ArrayType::get(Type::getInt8Ty(Object.getContext()), Doubled));
  std::vector<uint8_t> Plain(Bytes), Image(Doubled, 0xa5);
  layOut(Object.getInitializer(), Plain, Layout);
  for (uint64_t At = 0; At < Bytes; ++At)
    Image[At + alignDown(At, Chunk) + dataOffset()] = Plain[At];
  return ConstantDataArray::get(Object.getContext(), Image);
}

static void relocate(GlobalVariable &Object) {
  Constant *Image = interleaved(Object);
  auto *Storage =
      new GlobalVariable(*Object.getParent(), Image->getType(), false, GlobalValue::InternalLinkage,
                         Image, "", &Object, Object.getThreadLocalMode());
  Storage->takeName(&Object);
  Storage->setAlignment(
      Align(2 * std::max<uint64_t>(Object.getAlign().valueOrOne().value(), WordBytes)));
  Object.removeDeadConstantUsers();
  if (Object.isThreadLocal())
    for (User *U : make_early_inc_range(Object.users())) {
      auto *Address = cast<Instruction>(U);
      Value *Mine = IRBuilder<>(Address).CreateThreadLocalAddress(Storage);
      replace(*Address, Mine);
      Address->eraseFromParent();
    }
  replace(Object, Storage);
  Object.eraseFromParent();
}

// The runtime's free() and realloc() take both kinds of pointer.
static void redirectHeapCall(CallInst &Call) {
  Library What = libraryKind(Call);
  bool Protected = isProtectedObject(Call);
  if (!Protected && What != Library::Free && What != Library::Resize)
    return;
  StringRef Name =
      What == Library::Resize && !Protected ? "resize" : Call.getCalledFunction()->getName();
  Call.setCalledOperand(Call.getModule()->getFunction(("zebrafix_" + Name).str()));
  Call.setAttributes({});
}

void relocateObjects(Module &M) {
  SmallVector<Constant *> Globals = protectedGlobals(M);
  convertUsersOfConstantsToInstructions(Globals);
  for (Constant *Global : Globals)
    relocate(*cast<GlobalVariable>(Global));
  SmallVector<AllocaInst *> Locals;
  bool Heap = false;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isProtectedObject(I)) {
        Heap |= isa<CallInst>(I);
        if (auto *Local = dyn_cast<AllocaInst>(&I))
          Locals.push_back(Local);
      }
  for (AllocaInst *Local : Locals)
    relocate(*Local);
  for (Function &F : M)
    if (Heap && !isRuntime(F))
      for (Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<CallInst>(&I))
          redirectHeapCall(*Call);
}

} // namespace zebrafix
