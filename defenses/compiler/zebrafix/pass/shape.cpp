// SPDX-License-Identifier: MIT
#include "shape.hpp"

namespace zebrafix {

static std::optional<Residue> meet(std::optional<Residue> A, std::optional<Residue> B) {
  if (!A || !B)
    return A ? A : B;
  unsigned Step = std::min(A->Step, B->Step);
  while (A->Offset % Step != B->Offset % Step)
    Step /= 2;
  return Residue{Step, A->Offset % Step};
}

static Residue afterStep(Residue Base, const GetElementPtrInst &Step) {
  const DataLayout &Layout = Step.getDataLayout();
  MapVector<Value *, APInt> Indices;
  APInt Fixed(64, 0);
  if (!Step.collectOffset(Layout, 64, Indices, Fixed))
    return {};
  for (auto &[Index, Scale] : Indices) {
    KnownBits Bytes = KnownBits::mul(computeKnownBits(Index, Layout).sextOrTrunc(64),
                                     KnownBits::makeConstant(Scale));
    Base.Step = std::min(Base.Step, 1u << std::min(3u, (Bytes.Zero | Bytes.One).countr_one()));
    Fixed += Bytes.One;
  }
  return Base.plus(Fixed.getZExtValue());
}

static Shape meet(Shape A, Shape B) {
  return {A.MayBePlain || B.MayBePlain, meet(A.IfProtected, B.IfProtected)};
}

Shape Shapes::of(const Value *Pointer) const {
  if (auto Found = Known.find(Pointer); Found != Known.end())
    return Found->second;
  if (isa<GlobalVariable>(Pointer) && isProtectedObject(*Pointer))
    return {false, Residue{WordBytes, 0}};
  if (!Pointer->getType()->isPointerTy() || isa<ConstantData>(Pointer))
    return {};
  Kind Reaches = Complete.kind(Pointer);
  return {Reaches != Kind::Protected,
          Reaches == Kind::Plain ? std::nullopt : std::optional(Residue())};
}

Shape Shapes::derive(const Value &Pointer) const {
  Shape Unknown{Complete.kind(&Pointer) == Kind::Either, Residue()}, All;
  if (isProtectedObject(Pointer))
    return {Unknown.MayBePlain, Residue{WordBytes, 0}};
  if (auto *Step = dyn_cast<GetElementPtrInst>(&Pointer)) {
    if (isa<ConstantData>(Step->getPointerOperand()))
      return Unknown;
    Shape Base = of(Step->getPointerOperand());
    if (Base.IfProtected)
      Base.IfProtected = afterStep(*Base.IfProtected, *Step);
    return Base;
  }
  if (isa<PHINode, SelectInst, FreezeInst>(Pointer)) {
    for (const Value *Operand : cast<User>(Pointer).operands())
      All = meet(All, of(Operand));
    return All;
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&Pointer)) {
    if (Call->getIntrinsicID() == Intrinsic::threadlocal_address)
      return of(Call->getArgOperand(0));
    if (Call->getIntrinsicID() == Intrinsic::ptrmask) {
      Shape Base = of(Call->getArgOperand(0));
      auto *Mask = dyn_cast<ConstantInt>(Call->getArgOperand(1));
      if (Base.IfProtected)
        Base.IfProtected = {Mask ? 1u << std::min(3u, Mask->getValue().countr_zero()) : 1, 0};
      return Base;
    }
  }
  auto *Parameter = dyn_cast<Argument>(&Pointer);
  if (!Parameter || Parameter->getParent()->hasAddressTaken() || isHelper(*Parameter->getParent()))
    return Unknown;
  All.MayBePlain = Unknown.MayBePlain;
  for (const User *Call : Parameter->getParent()->users())
    if (isa<CallBase>(Call))
      All = meet(All, of(Call->getOperand(Parameter->getArgNo())));
  return All;
}

void Shapes::solve(ArrayRef<const Value *> All) {
  SmallVector<const Value *> Pointers;
  for (const Value *Each : All)
    if (Each->getType()->isPointerTy() && Complete.kind(Each) != Kind::Plain) {
      Pointers.push_back(Each);
      Known[Each] = {};
    }
  SetVector<const Value *> Waiting(Pointers.rbegin(), Pointers.rend());
  while (!Waiting.empty()) {
    const Value *Pointer = Waiting.pop_back_val();
    Shape New = meet(of(Pointer), derive(*Pointer));
    if (std::exchange(Known[Pointer], New) == New)
      continue;
    for (const Use &U : Pointer->uses()) {
      const Value *Next = U.getUser();
      auto *Call = dyn_cast<CallBase>(Next);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (AcrossCalls && Callee && !Callee->isDeclaration() &&
          U.getOperandNo() < Callee->arg_size())
        Next = Callee->getArg(U.getOperandNo());
      if (Known.contains(Next))
        Waiting.insert(Next);
    }
  }
}

Shapes::Shapes(Module &M, const Flow &Complete) : Complete(Complete), AcrossCalls(true) {
  SmallVector<const Value *> All;
  for (Function &F : M) {
    append_range(All, make_pointer_range(F.args()));
    append_range(All, make_pointer_range(instructions(F)));
  }
  solve(All);
}

Shapes::Shapes(Function &F, ArrayRef<Shape> Parameters, const Flow &Complete)
    : Complete(Complete), AcrossCalls(false) {
  for (auto [Parameter, Given] : zip(F.args(), Parameters))
    if (Parameter.getType()->isPointerTy())
      Known[&Parameter] = Given;
  solve(SmallVector<const Value *>(make_pointer_range(instructions(F))));
}

} // namespace zebrafix
