// SPDX-License-Identifier: MIT
// Links runtime/runtime.c into the program.
#include "zebrafix.hpp"

namespace zebrafix {

static const char RuntimeAttribute[] = "zebrafix-runtime";

bool isRuntime(const Function &F) { return F.hasFnAttribute(RuntimeAttribute); }

bool linkRuntime(Module &M) {
  Triple Target(M.getTargetTriple());
  bool Known =
      Target.isOSLinux() && is_contained({Triple::x86_64, Triple::aarch64}, Target.getArch());
  if (!Known || M.getDataLayout().getPointerSize() != WordBytes ||
      M.getCodeModel() == CodeModel::Large) {
    M.getContext().emitError("zebrafix: only x86-64 and arm64 Linux are supported, with 64-bit "
                             "pointers and without -mcmodel=large");
    return false;
  }
  std::string Path = (StringRef(getenv("ZEBRAFIX_HOME")) + "/runtime-" +
                      (Target.isAArch64() ? "aarch64" : "x86_64") + ".bc")
                         .str();
  SMDiagnostic Problem;
  std::unique_ptr<Module> Runtime = parseIRFile(Path, Problem, M.getContext());
  if (!Runtime) {
    M.getContext().emitError("zebrafix: cannot read " + Path + "; link with zebrafix-cc");
    return false;
  }
  Runtime->setTargetTriple(M.getTargetTriple());
  Runtime->getModuleFlagsMetadata()->eraseFromParent();
  SmallVector<std::string> Names;
  for (GlobalValue &G : Runtime->global_values())
    if (!G.isDeclaration()) {
      Names.push_back(G.getName().str());
      if (auto *F = dyn_cast<Function>(&G))
        F->addFnAttr(RuntimeAttribute);
    }
  if (Linker::linkModules(M, std::move(Runtime)))
    return false;
  for (const std::string &Name : Names)
    if (GlobalValue *G = M.getNamedValue(Name))
      G->setLinkage(GlobalValue::InternalLinkage);
  GlobalVariable *Thread = M.getNamedGlobal("zebrafix_thread");
  Thread->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  appendToCompilerUsed(M, Thread);
  return true;
}

static const char HelperAttribute[] = "zebrafix-helper", InlinePrefix[] = "zebrafix_inline_";

bool isHelper(const Function &F) { return F.hasFnAttribute(HelperAttribute); }

void addHelpers(Module &M) {
  for (Function *F : SmallVector<Function *>(make_pointer_range(make_filter_range(M, isRuntime)))) {
    StringRef Name = F->getName();
    if (!Name.consume_front(InlinePrefix))
      continue;
    ValueToValueMapTy Map;
    for (Function *Copy : {CloneFunction(F, Map), protectedCopy(*F)}) {
      Copy->setName("zebrafix_" + Name + (isInner(*Copy) ? ".zebrafix" : ""));
      Copy->removeFnAttr(RuntimeAttribute);
      Copy->addFnAttr(HelperAttribute);
    }
  }
}

CallInst *callHelper(IRBuilderBase &B, const Twine &Name, ArrayRef<Value *> Arguments) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  Function *Helper = Caller.getParent()->getFunction(
      ("zebrafix_" + Name + (isInner(Caller) ? ".zebrafix" : "")).str());
  return B.CreateCall(Helper, Arguments);
}

// Two children would otherwise count alike, and one may get the pages that the other had.
static void reseedInChildren(Module &M) {
  IRBuilder<> B(M.getFunction("zebrafix_forked")->back().getTerminator());
  seedCounter(B);
  appendToGlobalCtors(M, M.getFunction("zebrafix_watch_forks"), 0);
}

// A program that checks its branch targets would fault on entering a function without the marks.
static void hardenLikeEntries(Module &M) {
  const Function &Entry = *find_if(M, isEntry);
  for (Function &F : M)
    if (!F.isDeclaration() &&
        (F.getName().starts_with("zebrafix_") || F.getName().contains(".pointer")))
      for (StringRef Each :
           {"branch-target-enforcement", "sign-return-address", "sign-return-address-key"})
        if (Entry.hasFnAttribute(Each))
          F.addFnAttr(Entry.getFnAttribute(Each));
}

void finishRuntime(Module &M) {
  hardenLikeEntries(M);
  reseedInChildren(M);
  for (Function &F : M)
    if (isRuntime(F) && F.use_empty())
      F.removeFnAttr(RuntimeAttribute);
  removeUnusedCopies(M);
}

} // namespace zebrafix
