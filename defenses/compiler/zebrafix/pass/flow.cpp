// SPDX-License-Identifier: MIT
// Turns the module into inclusions.
#include "flow.hpp"

namespace zebrafix {

static bool holdsPointer(Type *T) {
  return T->isPtrOrPtrVectorTy() || any_of(T->subtypes(), holdsPointer);
}

static bool isNarrow(Type *T) {
  return !holdsPointer(T) && !T->isAggregateType() &&
         T->getPrimitiveSizeInBits().getKnownMinValue() < 8 * WordBytes;
}

// Such as the distance between two addresses, or the low bits of one.
static bool yieldsNoAddress(const Instruction &I) {
  auto *Last = isa<BinaryOperator>(I) ? I.getOperand(1) : nullptr;
  switch (I.getOpcode()) {
  case Instruction::Sub:
    return isa<PtrToIntOperator>(Last);
  case Instruction::And:
    return isa<ConstantInt>(Last) && !cast<ConstantInt>(Last)->isNegative();
  default:
    return isNarrow(I.getType()) || isa<CmpInst>(I) || I.isIntDivRem() || I.isShift() ||
           I.getOpcode() == Instruction::Mul;
  }
}

// The one operand whose objects it has, if there is one. The two then share a node.
static const Value *onlySource(const Instruction &I) {
  if (isa<GetElementPtrInst>(I))
    return isa<ConstantData>(I.getOperand(0)) ? nullptr : I.getOperand(0);
  bool Unary = isa<CastInst, FreezeInst, ExtractValueInst>(I) && !isa<IntToPtrInst>(I);
  bool WithConstant = isa<BinaryOperator>(I) && isa<ConstantData>(I.getOperand(1));
  return Unary || WithConstant ? I.getOperand(0) : nullptr;
}

unsigned Flow::object(Value *Object) {
  if (auto Found = ObjectNumbers.find(Object); Found != ObjectNumbers.end())
    return Found->second;
  auto *Global = dyn_cast<GlobalVariable>(Object);
  bool ReadOnly = isa<Function>(Object) || (Global && Global->isConstant());
  bool Bare = ReadOnly && Global && Global->hasInitializer() &&
              !Global->getInitializer()->needsRelocation();
  if (Bare && Constants)
    return *Constants;
  ObjectValues.push_back(Object);
  unsigned Number = ObjectNumbers[Object] = G.newObject(ReadOnly);
  if (Bare)
    Constants = Number;
  return Number;
}

unsigned Flow::result(const Function *F) {
  unsigned &N = ResultNodes[F];
  return N ? N : N = G.newNode();
}

unsigned Flow::node(const Value *V) {
  if (auto Found = ValueNodes.find(V); Found != ValueNodes.end())
    return Found->second;
  if (isa<ConstantData, BlockAddress>(V) || !V->getType()->isSized() ||
      (Complete && isNarrow(V->getType())))
    return Graph::Nothing;
  unsigned N = makeNode(V);
  return ValueNodes[V] = N;
}

unsigned Flow::makeNode(const Value *V) {
  if (auto *I = dyn_cast<Instruction>(V)) {
    if (isa<CmpInst>(I) || (Complete && yieldsNoAddress(*I)))
      return Graph::Nothing;
    return onlySource(*I) ? node(onlySource(*I)) : G.newNode();
  }
  unsigned N = G.newNode();
  if (isa<Function, GlobalVariable>(V)) {
    G.add(N, object(const_cast<Value *>(V)));
  } else if (isa<GlobalIFunc>(V)) {
    G.add(N, Outside);
  } else if (auto *C = dyn_cast<Constant>(V)) {
    for (const Value *Operand : C->operands())
      G.copy(node(Operand), N);
    if (Operator::getOpcode(C) == Instruction::IntToPtr)
      G.add(N, Outside);
    if (isa<PtrToIntOperator>(C))
      G.copy(N, Numbered);
  }
  return N;
}

Flow::Flow(Module &M, const Flow *Complete) : Complete(Complete) {
  G.add(Exported, Outside);
  G.copy(Exported, Escaped);
  G.add(G.contents(Lent), Lent);
  G.watch(Escaped, [this](unsigned Object) { escape(Object); });
  for (GlobalValue &Global : M.global_values()) {
    auto *Variable = dyn_cast<GlobalVariable>(&Global);
    if (Variable && Variable->hasInitializer())
      G.copy(node(Variable->getInitializer()), G.contents(object(Variable)));
    if (!Global.hasLocalLinkage() || (Variable && Variable->hasSection()))
      G.copy(node(&Global), Exported);
  }
  for (Function &F : M) {
    for (Argument &Parameter : F.args()) {
      if (isHelper(F))
        for (unsigned Object : {Lent, object(M.getNamedGlobal("zebrafix_any"))})
          G.add(node(&Parameter), Object);
      if (Parameter.hasByValAttr())
        G.add(node(&Parameter), Outside);
    }
    if (!isRuntime(F))
      for (Instruction &I : instructions(F))
        visit(I);
  }
  G.solve();
}

// Whether an integer that is an address may be kept or handed on as one.
static bool staysAddress(const Instruction &I, unsigned Depth = 0) {
  return any_of(I.users(), [&](const User *U) {
    auto *Next = cast<Instruction>(U);
    if (isa<StoreInst, CallBase, ReturnInst>(Next))
      return !isa<IntrinsicInst>(Next);
    return !isa<IntToPtrInst, GetElementPtrInst>(Next) && !yieldsNoAddress(*Next) &&
           (Depth > 4 || staysAddress(*Next, Depth + 1));
  });
}

void Flow::visit(Instruction &I) {
  unsigned N = node(&I);
  if (I.isAtomic() || isa<VAArgInst>(I))
    return leave(I);
  if (isa<AllocaInst>(I))
    return G.add(N, object(&I));
  if (auto *Call = dyn_cast<CallBase>(&I))
    return visitCall(*Call);
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return visitLoad(*Load);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Stores.push_back(Store);
    return G.store(node(Store->getValueOperand()), node(Store->getPointerOperand()));
  }
  if (isa<ReturnInst>(I) && I.getNumOperands())
    return G.copy(node(I.getOperand(0)), result(I.getFunction()));
  if (isa<PtrToIntInst>(I) && Complete && staysAddress(I))
    G.copy(N, Numbered);
  if (N == Graph::Nothing || onlySource(I))
    return;
  if (isa<IntToPtrInst>(I)) {
    G.add(N, Complete ? Lent : Outside);
    // It may be a pointer that was loaded as an integer.
    if (auto *Load = dyn_cast<LoadInst>(I.getOperand(0)))
      G.copy(G.loaded(node(Load->getPointerOperand())), N);
  }
  for (Value *Operand : I.operands())
    G.copy(node(Operand), N);
}

void Flow::visitLoad(LoadInst &Load) {
  unsigned From = node(Load.getPointerOperand()), N = node(&Load);
  if (N == Graph::Nothing)
    return;
  // LLVM copies small structures as integers.
  bool IsCopy = all_of(Load.users(), [](const User *U) { return isa<StoreInst>(U); });
  if (!Complete || holdsPointer(Load.getType()) || IsCopy)
    G.copy(G.loaded(From), N);
  else
    G.copyIfIn(G.loaded(From), Numbered, N);
}

// An empty statement does nothing, unless the compiler has to store its result for it.
static bool isBarrier(const CallBase &Call) {
  auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Asm && StringRef(Asm->getAsmString()).trim().empty() &&
         none_of(Asm->ParseConstraints(), [](const InlineAsm::ConstraintInfo &Each) {
           return Each.isIndirect && Each.Codes != InlineAsm::ConstraintCodeVector{"m"};
         });
}

static bool touchesNoMemory(const CallBase &Call) {
  auto *Known = dyn_cast<IntrinsicInst>(&Call);
  return Known &&
         (Call.doesNotAccessMemory() || Known->isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::prefetch, Intrinsic::stacksave, Intrinsic::stackrestore},
                       Known->getIntrinsicID()));
}

void Flow::visitCall(CallBase &Call) {
  for (Value *Operand : Call.args())
    node(Operand);
  if (Library What = libraryKind(Call); What != Library::None)
    return visitLibraryCall(Call, What);
  if (isBarrier(Call) || touchesNoMemory(Call)) {
    for (Value *Operand : Call.args())
      G.copy(node(Operand), node(&Call));
  } else if (Call.isInlineAsm()) {
    leave(Call);
  } else {
    G.watch(node(Call.getCalledOperand()), [&, this](unsigned Object) { reach(Call, Object); });
  }
}

void Flow::visitLibraryCall(CallBase &Call, Library What) {
  if (is_contained({Library::Lock, Library::Public, Library::Text}, What)) {
    for (Value *Operand : drop_begin(Call.args(), What == Library::Lock))
      if (Operand->getType()->isPointerTy())
        leave(Call, Operand, What == Library::Text ? Touched : Public);
    if (Call.getType()->isPointerTy())
      G.add(node(&Call), Lent);
    if (What == Library::Text && Call.getType()->isPointerTy())
      G.copy(node(Call.getArgOperand(0)), node(&Call));
    if (calleeName(Call).starts_with("strto")) {
      unsigned End = G.newNode();
      G.add(End, Lent);
      G.store(End, node(Call.getArgOperand(1)));
    }
    return;
  }
  if (What == Library::Send || What == Library::Receive) {
    Value *Buffer = Call.getArgOperand(bufferOperand(Call));
    for (Value *Operand : Call.args())
      if (Operand != Buffer && Operand->getType()->isPointerTy())
        leave(Call, Operand, Public);
    // An address may go through a pipe and come back.
    if (!Complete)
      What == Library::Send ? G.copy(G.loaded(node(Buffer)), Escaped)
                            : G.store(Escaped, node(Buffer));
    return;
  }
  if (What == Library::Allocate || What == Library::Resize)
    G.add(node(&Call), object(&Call));
  if (What != Library::Allocate && Call.getType()->isPointerTy())
    G.copy(node(Call.getArgOperand(0)), node(&Call));
  if (What == Library::Copy)
    G.store(G.loaded(node(Call.getArgOperand(1))), node(Call.getArgOperand(0)));
}

void Flow::reach(CallBase &Call, unsigned Object) {
  auto *Callee = dyn_cast_or_null<Function>(ObjectValues[Object]);
  if (Object == Outside)
    return leave(Call);
  if (!Callee)
    return;
  MDNode *Direct = Call.getMetadata(LeftoverMark);
  if (Direct && is_contained(Direct->operands(), ValueAsMetadata::get(Callee)))
    return;
  if (Complete && Call.isIndirectCall() && (Direct || !canCall(Call, *Callee)))
    return;
  if (isRuntime(*Callee))
    return G.add(node(&Call), Outside);
  if (Callee->isDeclaration() || Callee->isInterposable())
    return leave(Call);
  for (auto [Index, Given] : enumerate(Call.args()))
    if (Index < Callee->arg_size() && !Call.isByValArgument(Index))
      G.copy(node(Given), node(Callee->getArg(Index)));
    else if (Index < Callee->arg_size() || Callee->isVarArg())
      leave(Call, Given, Escaped);
  G.copy(result(Callee), node(&Call));
}

void Flow::leave(Instruction &I, const Value *Operand, unsigned To) {
  if (isNarrow(Operand->getType()))
    return;
  G.copy(node(Operand), To);
  Exits.emplace_back(&I, node(Operand), To);
}

void Flow::leave(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  for (Value *Operand : Call ? Call->args() : I.operands())
    leave(I, Operand, Escaped);
  if (!isNarrow(I.getType()))
    G.add(node(&I), Outside);
}

void Flow::escape(unsigned Object) {
  G.copy(G.contents(Object), Escaped);
  auto *Global = dyn_cast_or_null<GlobalVariable>(ObjectValues[Object]);
  if (!G.isReadOnly(Object) || (Global && Global->isDeclaration()))
    G.add(G.contents(Object), Outside);
  // Only the complete analysis can see a protected address go out, and so come back.
  if (!G.isReadOnly(Object) && !Complete)
    G.copy(Escaped, G.contents(Object));
  if (auto *F = dyn_cast_or_null<Function>(ObjectValues[Object]); F && !F->isDeclaration()) {
    for (Argument &Parameter : F->args())
      if (!isNarrow(Parameter.getType()))
        G.add(node(&Parameter), Complete && F->getName() == "main" ? Lent : Outside);
    G.copy(result(F), Escaped);
  }
}

} // namespace zebrafix
