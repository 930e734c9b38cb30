// SPDX-License-Identifier: MIT
// What the user chose: entry points, functions to leave out, and the mode. Each is recorded in its
// source file before anything is inlined, and found at link time.
#include "zebrafix.hpp"

namespace zebrafix {

static const char Marker[] = "zebrafix_protect_caller";
// Lists of names in the module, which the linker joins.
static const char Marked[] = "zebrafix.listed", Declared[] = "zebrafix.declared",
                  Modes[] = "zebrafix.modes";
static bool Dmp;

bool dmpMode() { return Dmp; }

static SmallVector<StringRef> listed(const char *Variable) {
  SmallVector<StringRef> Names;
  SplitString(getenv(Variable), Names, ", \t\n");
  return Names;
}

static void record(Module &M, StringRef List, StringRef Name) {
  M.getOrInsertNamedMetadata(List)->addOperand(
      MDNode::get(M.getContext(), MDString::get(M.getContext(), Name)));
}

static SetVector<StringRef> recorded(Module &M, StringRef List) {
  SetVector<StringRef> Names;
  if (NamedMDNode *All = M.getNamedMetadata(List))
    for (MDNode *Name : All->operands())
      Names.insert(cast<MDString>(Name->getOperand(0))->getString());
  return Names;
}

// Takes them out of the module's list, where they would count as an escape.
static SmallVector<Function *> takeAnnotated(Module &M, StringRef Wanted) {
  SmallVector<Function *> Found;
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List)
    return Found;
  SmallVector<Constant *> Others;
  for (Value *Each : List->getInitializer()->operands()) {
    auto *Annotation = cast<Constant>(Each);
    StringRef Text;
    if (!getConstantStringInfo(Annotation->getOperand(1), Text) || Text != Wanted)
      Others.push_back(Annotation);
    else if (auto *F = dyn_cast<Function>(Annotation->getOperand(0)))
      Found.push_back(F);
    else
      fail(*Annotation, "ZEBRAFIX is for functions, and `" + Annotation->getOperand(0)->getName() +
                            "` is none; mark the function that writes it");
  }
  List->eraseFromParent();
  if (!Others.empty()) {
    auto *Shorter = ArrayType::get(Others.front()->getType(), Others.size());
    (new GlobalVariable(M, Shorter, false, GlobalValue::AppendingLinkage,
                        ConstantArray::get(Shorter, Others), "llvm.global.annotations"))
        ->setSection("llvm.metadata");
  }
  return Found;
}

static SmallVector<Function *> chosen(Module &M, StringRef Annotation, const char *Variable) {
  SmallVector<Function *> Found = takeAnnotated(M, Annotation);
  for (StringRef Name : listed(Variable))
    if (Function *F = M.getFunction(Name); F && !F->isDeclaration())
      Found.push_back(F);
  return Found;
}

static void keepWhole(Function &F, StringRef Attribute) {
  F.addFnAttr(Attribute);
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U))
      Call->removeFnAttr(Attribute::AlwaysInline);
}

void markEntries(Module &M) {
  for (StringRef Mode : listed("ZEBRAFIX_MODE"))
    record(M, Modes, Mode);
  for (Function *F : chosen(M, "zebrafix-skip", "ZEBRAFIX_SKIP"))
    keepWhole(*F, "zebrafix-skip");
  for (Function *F : chosen(M, "zebrafix", "ZEBRAFIX_ENTRY")) {
    if (F->isDeclaration()) {
      record(M, Declared, F->getName());
      continue;
    }
    IRBuilder<> B(&*F->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (DISubprogram *Source = F->getSubprogram())
      B.SetCurrentDebugLocation(DILocation::get(M.getContext(), Source->getLine(), 0, Source));
    B.CreateCall(M.getOrInsertFunction(Marker, B.getVoidTy()));
  }
  if (Function *Mark = M.getFunction(Marker))
    for (User *U : Mark->users())
      if (auto *Call = dyn_cast<CallInst>(U)) {
        Function &F = *Call->getFunction();
        if (isSkipped(F))
          fail(F, "an entry point cannot be left out too; remove one of the two");
        keepWhole(F, EntryAttribute);
        record(M, Marked, F.getName());
      }
}

static bool chooseMode(Module &M) {
  SetVector<StringRef> Given = recorded(M, Modes);
  Given.set_union(listed("ZEBRAFIX_MODE"));
  if (Given.size() > 1)
    M.getContext().emitError("zebrafix: both counter and dmp were given as the mode of this "
                             "program; compile and link all of it with one");
  Dmp = Given.contains("dmp");
  return Given.size() <= 1;
}

bool claimEntries(Module &M) {
  SetVector<StringRef> Wanted = recorded(M, Declared);
  Wanted.set_union(listed("ZEBRAFIX_ENTRY"));
  Wanted.set_subtract(recorded(M, Marked));
  // Only a warning: a build's configure tests and other programs are linked with the same CC.
  if (!Wanted.empty())
    M.getContext().diagnose(DiagnosticInfoInlineAsm(
        "zebrafix: the entry point `" + join(Wanted, "`, `") + "` is not protected by this " +
            "link: none of its files was compiled with both the definition and the mark",
        DS_Warning));

  // Given only now, the list still holds for the calls that were not inlined.
  for (Function &F : M)
    if (!isEntry(F) && is_contained(listed("ZEBRAFIX_SKIP"), sourceName(F)))
      F.addFnAttr("zebrafix-skip");

  Function *Mark = M.getFunction(Marker);
  if (!Mark)
    return false;
  for (User *U : make_early_inc_range(Mark->users()))
    if (auto *Call = dyn_cast<CallInst>(U)) {
      Call->getFunction()->addFnAttr(EntryAttribute);
      Call->eraseFromParent();
    }
  return any_of(M, isEntry) && chooseMode(M);
}

} // namespace zebrafix
