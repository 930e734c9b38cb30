// SPDX-License-Identifier: MIT
// Rewrites each load and store that may reach protected memory as accesses to words of storage.
// They are ordinary accesses still, so that LLVM can merge those of one word.
#include "scopes.hpp"
#include "shape.hpp"

namespace zebrafix {
namespace {

using Builder = IRBuilder<ConstantFolder, IRBuilderCallbackInserter>;

// One access through a pointer that is known to be protected.
class Access {
public:
  Access(Builder &B, Value *Pointer, Residue Where, bool Volatile, bool Shared)
      : B(B), Layout(B.GetInsertBlock()->getDataLayout()), Pointer(Pointer), Where(Where),
        Volatile(Volatile), Shared(Shared) {}

  Value *load(Type *T, uint64_t At = 0) {
    if (T->isAggregateType()) {
      Value *Whole = PoisonValue::get(T);
      for (auto [Index, Part] : enumerate(parts(T)))
        Whole = B.CreateInsertValue(Whole, load(Part.first, At + Part.second), Index);
      return Whole;
    }
    unsigned Bytes = Layout.getTypeStoreSize(T);
    Value *Bits = B.getIntN(8 * Bytes, 0);
    for (unsigned Done = 0, Size; Done < Bytes; Done += Size) {
      Size = pieceSize(At + Done, Bytes - Done);
      Value *Piece = B.CreateZExt(loadPiece(At + Done, Size), Bits->getType());
      Bits = B.CreateOr(B.CreateShl(Piece, 8 * Done), Bits);
    }
    Bits = B.CreateTrunc(Bits, B.getIntNTy(Layout.getTypeSizeInBits(T)));
    if (T->isPtrOrPtrVectorTy())
      return B.CreateIntToPtr(B.CreateBitCast(Bits, Layout.getIntPtrType(T)), T);
    return B.CreateBitCast(Bits, T);
  }

  void store(Value *V, uint64_t At = 0) {
    Type *T = V->getType();
    if (T->isAggregateType()) {
      for (auto [Index, Part] : enumerate(parts(T)))
        store(B.CreateExtractValue(V, Index), At + Part.second);
      return;
    }
    // Poison in one byte must not spread to the rest of its word.
    V = B.CreateFreeze(V);
    if (T->isPtrOrPtrVectorTy())
      V = B.CreatePtrToInt(V, Layout.getIntPtrType(T));
    unsigned Bytes = Layout.getTypeStoreSize(T);
    V = B.CreateZExt(B.CreateBitCast(V, B.getIntNTy(Layout.getTypeSizeInBits(T))),
                     B.getIntNTy(8 * Bytes));
    for (unsigned Done = 0, Size; Done < Bytes; Done += Size) {
      Size = pieceSize(At + Done, Bytes - Done);
      Value *Piece = B.CreateTrunc(B.CreateLShr(V, 8 * Done), B.getIntNTy(8 * Size));
      storePiece(At + Done, Size, B.CreateZExt(Piece, B.getInt64Ty()));
    }
  }

private:
  SmallVector<std::pair<Type *, uint64_t>> parts(Type *T) const {
    SmallVector<std::pair<Type *, uint64_t>> Found;
    if (auto *Record = dyn_cast<StructType>(T))
      for (auto [Index, Part] : enumerate(Record->elements()))
        Found.emplace_back(Part, Layout.getStructLayout(Record)->getElementOffset(Index));
    else
      for (uint64_t Index = 0; Index < T->getArrayNumElements(); ++Index)
        Found.emplace_back(T->getArrayElementType(),
                           Index * Layout.getTypeAllocSize(T->getArrayElementType()));
    return Found;
  }

  unsigned pieceSize(uint64_t At, unsigned Left) const {
    return std::min(Left, WordBytes - (Where.isExact() ? Where.plus(At).Offset : 0));
  }

  bool mayCross(uint64_t At, unsigned Size) const {
    return Where.plus(At).Offset + Size > Where.Step;
  }

  Value *address(uint64_t At) {
    return B.CreateAdd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), B.getInt64(At));
  }

  Value *byteInWord(uint64_t At) {
    return Where.isExact() ? B.getInt64(Where.plus(At).Offset)
                           : B.CreateAnd(address(At), WordBytes - 1);
  }

  // Twice the address Base + At. Working from the object or the first pointer keeps addressing
  // modes, and tells LLVM which accesses cannot overlap.
  Value *doubled(Value *Base, uint64_t At) {
    MapVector<Value *, APInt> Indices;
    APInt Fixed(64, 0);
    auto *Step = dyn_cast<GetElementPtrInst>(Base);
    if (Step && Step->collectOffset(Layout, 64, Indices, Fixed)) {
      if (Indices.empty())
        return doubled(Step->getPointerOperand(), At + Fixed.getZExtValue());
      Value *Sum = doubled(Step->getPointerOperand(), 0);
      for (auto &[Index, Scale] : Indices)
        Sum = B.CreatePtrAdd(
            Sum, B.CreateMul(B.CreateSExtOrTrunc(Index, B.getInt64Ty()), B.getInt(Scale * 2)));
      return B.CreatePtrAdd(Sum, B.getInt64(2 * (At + Fixed.getZExtValue())));
    }
    Type *Storage = B.getPtrTy(StorageSpace);
    if (isa<AllocaInst, GlobalVariable>(Base) && isProtectedObject(*Base))
      Base = B.Insert(new AddrSpaceCastInst(Base, Storage));
    else
      Base = B.CreateIntToPtr(B.CreateShl(B.CreatePtrToInt(Base, B.getInt64Ty()), 1), Storage);
    return B.CreatePtrAdd(Base, B.getInt64(2 * At));
  }

  Value *wordHolding(uint64_t At) {
    if (Where.isExact())
      return doubled(Pointer, At - Where.plus(At).Offset + dataOffset() / 2);
    Value *Block = B.CreateShl(B.CreateAnd(address(At), -uint64_t(WordBytes)), 1);
    return B.CreatePtrAdd(B.CreateIntToPtr(Block, B.getPtrTy(StorageSpace)),
                          B.getInt64(dataOffset()));
  }

  // The two top bits cancel.
  Value *byteAt(uint64_t At) {
    Value *Chunk = B.CreateAnd(address(At), -uint64_t(WordBytes));
    return B.CreatePtrAdd(
        B.CreateIntToPtr(B.CreateAdd(address(At), Chunk), B.getPtrTy(StorageSpace)),
        B.getInt64(dataOffset()));
  }

  Value *loadWord(Value *Word) { return B.CreateLoad(B.getInt64Ty(), Word, Volatile); }

  Value *loadPiece(uint64_t At, unsigned Size) {
    Type *Piece = B.getIntNTy(8 * Size);
    if (!Where.isExact() && !mayCross(At, Size) && !dmpMode())
      return B.CreateAlignedLoad(Piece, byteAt(At), Align(1), Volatile);
    Value *Low = loadWord(wordHolding(At)), *Shift = B.CreateShl(byteInWord(At), 3);
    if (!mayCross(At, Size))
      return B.CreateTrunc(B.CreateLShr(Low, Shift), Piece);
    // The word of the last byte, not the next word, which may lie past the object.
    Value *High = loadWord(wordHolding(At + Size - 1));
    return B.CreateTrunc(B.CreateIntrinsic(B.getInt64Ty(), Intrinsic::fshr, {High, Low, Shift}),
                         Piece);
  }

  void merge(Value *Word, Value *Bits, Value *Mask) {
    // It writes the whole word, which must not undo a store by a thread or a signal handler.
    if (Shared)
      return mergeAtomically(B, Word, Bits, B.CreateNot(Mask));
    Value *Kept = B.CreateAnd(B.CreateLoad(B.getInt64Ty(), Word), B.CreateNot(Mask));
    B.CreateStore(B.CreateOr(Kept, Bits), Word, Volatile);
  }

  void when(Value *Condition, function_ref<void()> Then) {
    Instruction *Next = &*B.GetInsertPoint();
    B.SetInsertPoint(SplitBlockAndInsertIfThen(Condition, Next, false));
    Then();
    B.SetInsertPoint(Next);
  }

  void storePiece(uint64_t At, unsigned Size, Value *Bits) {
    if (Size == WordBytes && !mayCross(At, Size))
      return (void)B.CreateStore(Bits, wordHolding(At), Volatile);
    if (Size < WordBytes || Where.isExact() || Where.plus(At).Offset)
      return storePart(At, Size, Bits);
    // Most words of unknown alignment are aligned.
    Instruction *Next = &*B.GetInsertPoint(), *Aligned, *Split;
    SplitBlockAndInsertIfThenElse(B.CreateIsNull(byteInWord(At)), Next, &Aligned, &Split,
                                  MDBuilder(B.getContext()).createLikelyBranchWeights());
    B.SetInsertPoint(Aligned);
    B.CreateStore(Bits, doubled(Pointer, At + dataOffset() / 2), Volatile);
    B.SetInsertPoint(Split);
    storePart(At, Size, Bits);
    B.SetInsertPoint(Next);
  }

  void storePart(uint64_t At, unsigned Size, Value *Bits) {
    Value *Mask = B.getInt(APInt::getLowBitsSet(64, 8 * Size));
    Value *Shift = B.CreateShl(byteInWord(At), 3);
    merge(wordHolding(At), B.CreateShl(Bits, Shift), B.CreateShl(Mask, Shift));
    if (mayCross(At, Size))
      when(B.CreateICmpUGT(Shift, B.getInt64(64 - 8 * Size)), [&] {
        Value *Back = B.CreateSub(B.getInt64(64), Shift);
        merge(wordHolding(At + Size - 1), B.CreateLShr(Bits, Back), B.CreateLShr(Mask, Back));
      });
  }

  Builder &B;
  const DataLayout &Layout;
  Value *Pointer;
  Residue Where;
  bool Volatile, Shared;
};

struct Site {
  Instruction *I;
  Kind Reaches;
  Residue Where;
  bool Shared;
  AAMDNodes Aliasing;
  bool ByHelper = false;
};

} // namespace

// A function with more accesses that need a branch, outside its loops, calls helpers for them.
constexpr unsigned MostBranching = 24;

static bool hasHelper(const Site &Each) {
  Type *T = getLoadStoreType(Each.I);
  return T->isPointerTy() ||
         (T->isIntegerTy() && is_contained({8u, 16u, 32u, 64u}, T->getIntegerBitWidth()));
}

static bool needsBranch(const Site &Each) {
  uint64_t Bytes = Each.I->getDataLayout().getTypeStoreSize(getLoadStoreType(Each.I));
  bool Crosses = !Each.Where.isExact() && Each.Where.Offset + Bytes > Each.Where.Step;
  return Each.Reaches == Kind::Either || (isa<StoreInst>(Each.I) && Crosses);
}

// Inline code everywhere would make a large library ten times its size, and as slow to link.
static void chooseHelpers(Function &F, MutableArrayRef<Site> Sites) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<Site *> Chosen;
  for (Site &Each : Sites)
    if (!isHelper(F) && hasHelper(Each) && !Loops.getLoopFor(Each.I->getParent()) &&
        (needsBranch(Each) || (!isInner(F) && isa<StoreInst>(Each.I))))
      Chosen.push_back(&Each);
  if (!isInner(F) || Chosen.size() > MostBranching)
    for (Site *Each : Chosen)
      Each->ByHelper = true;
}

static void callHelperFor(Instruction &I) {
  IRBuilder<> B(&I);
  Value *Pointer = getLoadStorePointerOperand(&I);
  Type *T = getLoadStoreType(&I);
  uint64_t Bits = I.getDataLayout().getTypeSizeInBits(T);
  if (isa<LoadInst>(I)) {
    I.replaceAllUsesWith(B.CreateBitOrPointerCast(callHelper(B, "load" + Twine(Bits), Pointer), T));
  } else {
    Value *Data = B.CreateBitOrPointerCast(B.CreateFreeze(I.getOperand(0)), B.getIntNTy(Bits));
    callHelper(B, "store" + Twine(Bits), {Pointer, B.CreateZExt(Data, B.getInt64Ty())});
  }
  I.eraseFromParent();
}

static void translate(const Site &Each) {
  if (Each.ByHelper)
    return callHelperFor(*Each.I);
  Instruction &I = *Each.I;
  Value *Pointer = getLoadStorePointerOperand(&I);
  Builder B(I.getContext(), ConstantFolder(), IRBuilderCallbackInserter([&](Instruction *Made) {
              if (isa<LoadInst, StoreInst>(Made) && getLoadStoreAddressSpace(Made) == StorageSpace)
                Made->setAAMetadata(Each.Aliasing);
            }));
  B.SetInsertPoint(&I);
  PHINode *Either = nullptr;
  if (Each.Reaches == Kind::Either) {
    Instruction *Protected, *Plain, *Original = I.clone();
    SplitBlockAndInsertIfThenElse(B.CreateIsNeg(B.CreatePtrToInt(Pointer, B.getInt64Ty())),
                                  I.getIterator(), &Protected, &Plain);
    Original->insertBefore(Plain);
    if (isa<LoadInst>(I)) {
      Either = PHINode::Create(I.getType(), 2, "", I.getIterator());
      Either->addIncoming(Original, Plain->getParent());
    }
    B.SetInsertPoint(Protected);
  }
  Access Through(B, Pointer, Each.Where, I.isVolatile(), Each.Shared);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Through.store(Store->getValueOperand());
  } else {
    Value *Loaded = Through.load(I.getType());
    if (Either)
      Either->addIncoming(Loaded, B.GetInsertBlock());
    I.replaceAllUsesWith(Either ? Either : Loaded);
  }
  I.eraseFromParent();
}

SetVector<Function *> translateAccesses(Module &M) {
  Flow Complete(M);
  Shapes All(M, Complete);
  DenseMap<Graph::Set, bool> Sharing;
  auto IsShared = [&](Value *Pointer) {
    auto [Found, IsNew] = Sharing.try_emplace(Complete.set(Pointer));
    if (IsNew)
      Found->second = any_of(Complete.objects(Pointer),
                             [&](Value *Object) { return Object && isSharedObject(*Object); });
    return Found->second;
  };

  SmallVector<Site> Sites;
  SmallVector<CallInst *> Calls;
  SetVector<Function *> Changed;
  for (Function &F : M) {
    combineStores(F, All, Complete);
    for (CallBase *Call : callsIn(F))
      if (worksOnMemory(libraryKind(*Call)) &&
          any_of(Call->args(), [&](Value *Given) { return All.of(Given).IfProtected.has_value(); }))
        Calls.push_back(cast<CallInst>(Call));
    SmallVector<Instruction *> Accesses;
    SmallVector<Value *> Pointers;
    for (Instruction &I : instructions(F))
      if (Value *Pointer = getLoadStorePointerOperand(&I); Pointer && !I.isAtomic()) {
        Accesses.push_back(&I);
        if (All.of(Pointer).IfProtected)
          Pointers.push_back(Pointer);
      }
    if (Pointers.empty())
      continue;
    Changed.insert(&F);
    AliasScopes Scopes(F.getContext(), Pointers, Complete);
    size_t First = Sites.size();
    for (Instruction *I : Accesses) {
      I->setAAMetadata(Scopes.ofPlainMemory());
      Value *Pointer = getLoadStorePointerOperand(I);
      if (Shape Its = All.of(Pointer); Its.IfProtected)
        Sites.push_back(
            {I, Its.kind(), *Its.IfProtected, IsShared(Pointer), Scopes.ofStorage(Pointer)});
    }
    chooseHelpers(F, MutableArrayRef(Sites).drop_front(First));
  }
  for_each(Sites, translate);
  for (CallInst *Call : Calls)
    redirectToHelper(*Call);
  return Changed;
}

} // namespace zebrafix
