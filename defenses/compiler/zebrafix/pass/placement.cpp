// SPDX-License-Identifier: MIT
// Chooses the objects to protect: those of protected functions, and all that these may write.
#include "flow.hpp"

namespace zebrafix {

static const char Mark[] = "zebrafix", SharedMark[] = "zebrafix.shared";

static bool hasMark(const Value &Object, StringRef Which) {
  if (auto *I = dyn_cast<Instruction>(&Object))
    return I->hasMetadata(Which);
  auto *Global = dyn_cast<GlobalVariable>(&Object);
  return Global && Global->hasMetadata(Which);
}

static void setMark(Value &Object, StringRef Which) {
  MDNode *Empty = MDNode::get(Object.getContext(), {});
  if (auto *Global = dyn_cast<GlobalVariable>(&Object))
    Global->setMetadata(Which, Empty);
  else
    cast<Instruction>(Object).setMetadata(Which, Empty);
}

bool isProtectedObject(const Value &Object) { return hasMark(Object, Mark); }
bool isSharedObject(const Value &Object) { return hasMark(Object, SharedMark); }

Value *written(Instruction &I) {
  if (isa<StoreInst>(I)) {
    auto *Source = dyn_cast<CallBase>(I.getOperand(1));
    return Source && calleeName(*Source) == "__errno_location" ? nullptr : I.getOperand(1);
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return I.getOperand(0);
  auto *Call = dyn_cast<CallBase>(&I);
  Library What = Call ? libraryKind(*Call) : Library::None;
  if (What == Library::Receive)
    return Call->getArgOperand(bufferOperand(*Call));
  return What == Library::Copy || What == Library::Fill ? Call->getArgOperand(0) : nullptr;
}

static std::string describeEscape(const Instruction &I) {
  if (I.isAtomic())
    return "an atomic operation on protected memory; use a variable that only unprotected code "
           "writes";
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return "a protected pointer is stored where unknown code can read it; keep it in a static or "
           "local variable";
  if (Call->isInlineAsm())
    return "inline assembly touches protected memory; pass it values in registers, or build the "
           "portable C";
  Function *Callee = Call->getCalledFunction();
  std::string Name = Callee ? ("`" + calleeName(*Call) + "`").str() : "a function pointer";
  return "a protected pointer escapes to " + Name +
         ", which cannot read its layout; compile that "
         "with zebrafix-cc, or copy the data to a buffer that only the caller passes on";
}

static std::string adviceFor(const Value &Object) {
  auto *Made = dyn_cast<Instruction>(&Object);
  if (!Made)
    return "";
  const Function &Owner = *Made->getFunction();
  bool IsRoot = any_of(Owner.users(),
                       [](const User *U) { return isEntry(*cast<Instruction>(U)->getFunction()); });
  return IsRoot ? ""
                : ("; if the memory of `" + sourceName(Owner) + "` holds no secret, ").str() +
                      skipAdvice(Owner);
}

// Whether it is an error for this object to stay plain. A caller's own may: that is the boundary.
static bool refuseEscape(Value &Object, const Flow &Pointers) {
  const Instruction *Point = Pointers.escapePoint(&Object);
  auto *Global = dyn_cast<GlobalVariable>(&Object);
  bool Required = Global ? Point && isInner(*Point->getFunction())
                         : isInner(*cast<Instruction>(Object).getFunction());
  Required &= !Pointers.isOnlyPublic(&Object);
  if (Required && Point)
    fail(*Point, describeEscape(*Point) + adviceFor(Object));
  else if (Required)
    fail(Object, "this protected memory is returned to code outside the link, which cannot read "
                 "its layout; have the caller give the buffer");
  return Required;
}

static bool isVariable(const Value *Object) {
  auto *Global = dyn_cast_or_null<GlobalVariable>(Object);
  return Global ? !Global->isConstant() : isa_and_nonnull<Instruction>(Object);
}

static void warnOfBoundary(Instruction &Write, const Value *Object, const Flow &Pointers) {
  auto *Made = dyn_cast_or_null<Instruction>(Object);
  std::string What = !Object ? "memory that unknown code can reach"
                     : Made  ? ("memory of `" + sourceName(*Made->getFunction()) + "`").str()
                             : ("`" + Object->getName() + "`").str();
  auto *Call = dyn_cast_or_null<CallBase>(Object ? Pointers.escapePoint(Object) : nullptr);
  if (Call && Call->getCalledFunction())
    What +=
        (", which `" + sourceName(*Call->getFunction()) + "` gives to `" + calleeName(*Call) + "`,")
            .str();
  else if (Object)
    What += ", which unknown code can reach,";
  warn(*Write.getFunction(), Write.getDebugLoc(), "stores to " + What + " are not fresh");
}

static bool mayCarrySecret(const Value *Given) {
  if (auto *Load = dyn_cast<LoadInst>(Given))
    return !is_contained({"stdout", "stderr"}, Load->getPointerOperand()->getName());
  auto *Global = dyn_cast<GlobalVariable>(getUnderlyingObject(Given));
  return Global ? !Global->isConstant() : !isa<Constant>(Given);
}

static void warnOfUnknownCode(CallBase &Call, const Flow &Pointers) {
  Function &Caller = *Call.getFunction(), *Callee = Call.getCalledFunction();
  if (Callee && isSkipped(*Callee))
    return note(Caller, Call.getDebugLoc(), "leaves out on purpose: " + sourceName(*Callee));
  if (is_contained({Library::Send, Library::Receive}, libraryKind(Call)) &&
      calleeName(Call).starts_with("f"))
    return warn(
        Caller, Call.getDebugLoc(),
        "`" + calleeName(Call) +
            "` keeps a plain copy in its stream's buffer; use read() or write() for a secret");
  bool Unknown = Callee ? !isInner(*Callee) && !Callee->isIntrinsic()
                        : !Call.isInlineAsm() &&
                              (!Call.isIndirectCall() ||
                               is_contained(Pointers.objects(Call.getCalledOperand()), nullptr));
  if (!Unknown || !is_contained({Library::None, Library::Text}, libraryKind(Call)) ||
      none_of(Call.args(), mayCarrySecret))
    return;
  warn(Caller, Call.getDebugLoc(),
       (Call.isIndirectCall() ? "a function pointer" : "`" + calleeName(Call).str() + "`") +
           " may be given a secret, and is not protected; compile its source with zebrafix-cc");
}

bool placeObjects(Module &M, const Flow &Complete) {
  Flow Pointers(M, &Complete);
  SetVector<Value *> Wanted;
  SmallPtrSet<Value *, 8> AddressRead;
  DenseSet<Graph::Set> Read;
  DenseSet<std::tuple<Function *, Graph::Set, Graph::Set>> Written;
  MapVector<Value *, Instruction *> Crossing; // and the first store that may reach it
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Known = dyn_cast<IntrinsicInst>(&I);
      bool Reads = isa<PtrToIntInst>(I) || (Known && Known->getIntrinsicID() == Intrinsic::ptrmask);
      if (Reads && Read.insert(Complete.set(I.getOperand(0))).second)
        for (Value *Object : Complete.objects(I.getOperand(0)))
          AddressRead.insert(Object);
      if (!isInner(F))
        continue;
      if (isa<AllocaInst, CallInst>(I) && is_contained(Pointers.objects(&I), &I))
        Wanted.insert(&I);
      Value *Target = written(I);
      if (!Target || !Written.insert({&F, Complete.set(Target), Pointers.set(Target)}).second)
        continue;
      // Protecting too much only costs time, but a false error or warning is in the user's way.
      SmallVector<Value *> Likely = Pointers.objects(Target);
      for (Value *Object : Complete.objects(Target)) {
        bool Escapes = Pointers.escapes(Object);
        if (Escapes && !Likely.empty() && !is_contained(Likely, Object))
          continue;
        if (isVariable(Object))
          Wanted.insert(Object);
        if (Escapes && (!Object || isVariable(Object)))
          Crossing.insert({Object, &I});
      }
      if (is_contained(Likely, nullptr))
        Crossing.insert({nullptr, &I});
    }

  bool Refused = false;
  DenseSet<const Value *> Shared = sharedObjects(M, Complete, Pointers);
  for (Value *Object : Wanted) {
    if (Pointers.escapes(Object)) {
      Refused |= refuseEscape(*Object, Pointers);
      continue;
    }
    setMark(*Object, Mark);
    if (Shared.contains(Object))
      setMark(*Object, SharedMark);
    // Keeping more alignment would cost a register, and only address arithmetic could tell.
    auto *Local = dyn_cast<AllocaInst>(Object);
    if (Local && isProtectedObject(*Local) && !AddressRead.contains(Local))
      Local->setAlignment(Align(WordBytes));
  }
  if (Refused)
    return false;
  GlobalVariable &Any = *M.getNamedGlobal("zebrafix_any");
  setMark(Any, Mark);
  if (any_of(Wanted, [](Value *Object) { return isSharedObject(*Object); }))
    setMark(Any, SharedMark);
  for (auto [Object, Write] : Crossing)
    warnOfBoundary(*Write, Object, Pointers);
  for (Function &F : make_filter_range(M, isInner))
    for (CallBase *Call : callsIn(F))
      warnOfUnknownCode(*Call, Pointers);
  return true;
}

} // namespace zebrafix
