// SPDX-License-Identifier: MIT
// Copies each entry point's call tree, so that unprotected callers keep their own, fast code.
#include "flow.hpp"

namespace zebrafix {

static Function *ownCallee(CallBase &Call) {
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
  bool Own = Callee && !Callee->isDeclaration() && !Callee->hasFnAttribute(Attribute::Naked);
  return Own && !isSkipped(*Callee) && libraryKind(Call) == Library::None ? Callee : nullptr;
}

static bool findTree(Module &M, SetVector<Function *> &Tree) {
  Flow Complete(M), Pointers(M, &Complete);
  for (Function &F : M)
    if (isEntry(F))
      Tree.insert(&F);
  bool Accepted = true;
  for (size_t Index = 0; Index < Tree.size(); ++Index) {
    Function &F = *Tree[Index];
    if (!canProtect(F)) {
      Accepted = false;
      continue;
    }
    makeCallsDirect(F, Complete, Pointers);
    for (CallBase *Call : callsIn(F))
      if (Function *Callee = ownCallee(*Call)) {
        Tree.insert(Callee);
        callAsDefined(*Call, *Callee);
      }
  }
  return Accepted;
}

// The code generator would copy such an argument with plain stores, so the callee does it.
static void copyByValueArguments(Function &F) {
  IRBuilder<> B(&*F.getEntryBlock().begin());
  for (Argument &Parameter : F.args()) {
    Parameter.removeAttr(Attribute::StructRet);
    if (!Parameter.hasByValAttr())
      continue;
    AllocaInst *Copy = B.CreateAlloca(Parameter.getParamByValType());
    Copy->setAlignment(std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Parameter.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Align(1), &Parameter, Align(1),
                   *Copy->getAllocationSize(F.getDataLayout()));
    Parameter.removeAttr(Attribute::ByVal);
  }
}

static void keepOurRegisters(Function &F) {
  for (auto Each : {Attribute::OptimizeNone, Attribute::MinSize, Attribute::OptimizeForSize,
                    Attribute::StackAlignment})
    F.removeFnAttr(Each);
  for (StringRef Each : {"no_caller_saved_registers", "no_callee_saved_registers", "stackrealign"})
    F.removeFnAttr(Each);
  F.addFnAttr(Attribute::NoRedZone);
  F.addFnAttr(Attribute::NoImplicitFloat);
  F.addFnAttr("disable-tail-calls", "true");
  F.addFnAttr("nooutline");
}

// Only the entry point may zero the vector registers, once it has put the counter away.
static void zeroOnlyGeneralRegisters(Function &F) {
  StringRef Which = F.getFnAttribute("zero-call-used-regs").getValueAsString();
  if (auto [Extent, Rest] = Which.split('-'); !Which.empty() && Which != "skip")
    F.addFnAttr("zero-call-used-regs",
                (Extent + "-gpr" + (Rest.ends_with("arg") ? "-arg" : "")).str());
}

Function *protectedCopy(Function &F) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(F.getName() + ".zebrafix");
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->removeFnAttr(EntryAttribute);
  Copy->addFnAttr(InnerAttribute);
  keepOurRegisters(*Copy);
  zeroOnlyGeneralRegisters(*Copy);
  copyByValueArguments(*Copy);
  return Copy;
}

static void redirect(CallBase &Call, Function &Copy) {
  Call.setCalledOperand(&Copy);
  Call.setCallingConv(Copy.getCallingConv());
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index) {
    Call.removeParamAttr(Index, Attribute::ByVal);
    Call.removeParamAttr(Index, Attribute::StructRet);
  }
}

// The entry point keeps its name and convention, and only calls its copy.
static void hollowOut(Function &Entry, Function &Copy) {
  auto Linkage = Entry.getLinkage();
  DISubprogram *Source = Entry.getSubprogram();
  Entry.deleteBody();
  Entry.setSubprogram(Source);
  Entry.setLinkage(Linkage);
  keepOurRegisters(Entry);
  Entry.addFnAttr(Copy.getFnAttribute("frame-pointer"));
  IRBuilder<> B(BasicBlock::Create(Entry.getContext(), "", &Entry));
  if (Source)
    B.SetCurrentDebugLocation(DILocation::get(Entry.getContext(), Source->getLine(), 0, Source));
  SmallVector<Value *> Arguments(make_pointer_range(Entry.args()));
  CallInst *Call = B.CreateCall(&Copy, Arguments);
  Call->setAttributes(Copy.getAttributes().removeFnAttributes(Entry.getContext()));
  redirect(*Call, Copy);
  Call->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Call);
}

static bool needsFramePointer(Function *F) {
  return any_of(instructions(*F), [](Instruction &I) {
    auto *Object = dyn_cast<AllocaInst>(&I);
    return Object && !Object->isStaticAlloca();
  });
}

bool protectCallTrees(Module &M) {
  SetVector<Function *> Tree;
  if (!findTree(M, Tree))
    return false;
  // A frame pointer is pushed unprotected, so if one function needs it, it holds data in none.
  bool IsArm = Triple(M.getTargetTriple()).isAArch64();
  bool Dynamic = any_of(Tree, needsFramePointer);
  DenseMap<Function *, Function *> Copies;
  for (Function *F : Tree) {
    Copies[F] = protectedCopy(*F);
    Copies[F]->addFnAttr("frame-pointer", IsArm || Dynamic ? "all" : "none");
    // preserve_none has more arguments in registers, and saves none that the caller has no use
    // for. It loses the base pointer of a caller with a variable-length array.
    bool SavesNone = !Dynamic && !IsArm;
    Copies[F]->setCallingConv(SavesNone ? CallingConv::PreserveNone : CallingConv::C);
  }
  for (Function *F : Tree)
    for (CallBase *Call : callsIn(*Copies[F])) {
      if (auto *Plain = dyn_cast<CallInst>(Call))
        Plain->setTailCallKind(CallInst::TCK_None);
      if (Function *Callee = ownCallee(*Call))
        redirect(*Call, *Copies[Callee]);
    }
  for (Function *F : Tree)
    inlineRepeatedUpdates(*Copies[F]);
  for (Function *F : Tree)
    if (isEntry(*F))
      hollowOut(*F, *Copies[F]);
  removeUnusedCopies(M);
  return true;
}

// Dead code would add what it does with pointers to the analysis.
void removeUnusedCopies(Module &M) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Function &F : make_early_inc_range(M)) {
      F.removeDeadConstantUsers();
      bool Unused = all_of(F.users(), [&](User *U) {
        return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() == &F;
      });
      if (Unused && F.hasLocalLinkage() && !isRuntime(F)) {
        F.dropAllReferences();
        F.eraseFromParent();
        Changed = true;
      }
    }
}

} // namespace zebrafix
