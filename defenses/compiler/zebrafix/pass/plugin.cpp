// SPDX-License-Identifier: MIT
// ZebraFix: makes every store of an entry point's call tree write a block that is new.
//
// It needs full LTO, and x86-64 with SSSE3 or arm64. It refuses a protected pointer that reaches
// unknown code, assembly or an atomic operation, and the functions in refusals.cpp. It warns of
// the stores that it leaves: those of unknown code, those to memory that unknown code can reach,
// and the code generator's own, other than spills of up to 16 bytes.
#include "flow.hpp"

namespace zebrafix {

// What LLVM inferred about pointers and memory no longer holds.
template <typename Owner> static void forgetInferences(Owner &It, FunctionType *Signature) {
  AttributeMask Stale;
  for (auto Each :
       {Attribute::Dereferenceable, Attribute::DereferenceableOrNull, Attribute::NoAlias,
        Attribute::NoCapture, Attribute::ReadOnly, Attribute::ReadNone, Attribute::WriteOnly,
        Attribute::Writable, Attribute::DeadOnUnwind})
    Stale.addAttribute(Each);
  It.removeFnAttr(Attribute::Memory);
  It.removeRetAttrs(Stale);
  for (unsigned Index = 0; Index < Signature->getNumParams(); ++Index) {
    It.removeParamAttrs(Index, Stale);
    if (!It.getAttributes().hasParamAttr(Index, Attribute::ByVal))
      It.removeParamAttr(Index, Attribute::Alignment);
  }
}

static void forgetInferences(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    forgetInferences(F, F.getFunctionType());
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (isa<LoadInst>(I))
        I.dropUnknownNonDebugMetadata();
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !isa<IntrinsicInst>(Call) &&
          !(Call->isInlineAsm() && Call->doesNotAccessMemory()))
        forgetInferences(*Call, Call->getFunctionType());
      // A marker on a derived pointer would name no object once that is relocated.
      if (isa<AssumeInst>(I) || (isa<LifetimeIntrinsic>(I) && !isa<AllocaInst>(I.getOperand(1))))
        I.eraseFromParent();
    }
  }
}

static void tidy(Function &F, PassBuilder &Builder, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  cantFail(Builder.parsePassPipeline(
      Passes, !isInner(F)
                  ? "early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
                  : "instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,"
                    "loop-mssa(licm),gvn,instcombine<no-verify-fixpoint>,dse,adce,simplifycfg"));
  Analyses.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, Analyses);
}

// `-Wl,--time-trace` shows these.
template <typename Step> static auto timed(StringRef Name, Step Run) {
  TimeTraceScope Scope(("ZebraFix " + Name).str());
  return Run();
}

static bool chooseWhatToProtect(Module &M) {
  wrapLibraryPointers(M);
  if (!protectCallTrees(M))
    return false;
  Flow Complete(M);
  if (!placeObjects(M, Complete))
    return false;
  expandLibraryCalls(M, Complete);
  return deferPointerInitialisers(M);
}

static void protect(Module &M, PassBuilder &Builder, FunctionAnalysisManager &Analyses) {
  if (!claimEntries(M) || !linkRuntime(M))
    return;
  Analyses.clear();
  if (!timed("choose", [&] { return chooseWhatToProtect(M); }))
    return;
  forgetInferences(M);
  timed("specialise", [&] { specialise(M, Flow(M)); });
  addHelpers(M);
  SetVector<Function *> Changed = timed("translate", [&] { return translateAccesses(M); });
  relocateObjects(M);
  for (Function *F : Changed)
    timed("tidy", [&] { tidy(*F, Builder, Analyses); });
  Analyses.clear();
  keepArgumentsOffStack(M);
  for (Function &F : M)
    makeStoresFresh(F);
  for (Function &F : make_filter_range(M, isInner))

    timed("vectorise", [&] { vectoriseArithmetic(F, Analyses); });
  finishRuntime(M);
  if (verifyModule(M, &errs()))
    M.getContext().emitError("zebrafix: the pass made invalid code; please report this program");
  hookCodeGenerator();
}

namespace {

struct MarkEntries : PassInfoMixin<MarkEntries> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    markEntries(M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct Widen : PassInfoMixin<Widen> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    widenByteLoops(F, Analyses);
    return PreservedAnalyses::all();
  }
};

struct Protect : PassInfoMixin<Protect> {
  PassBuilder &Builder;
  explicit Protect(PassBuilder &Builder) : Builder(Builder) {}
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    protect(M, Builder, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace
} // namespace zebrafix

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ZebraFix", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineStartEPCallback(
                [](ModulePassManager &Passes, OptimizationLevel) {
                  Passes.addPass(zebrafix::MarkEntries());
                });
            Builder.registerVectorizerStartEPCallback(
                [](FunctionPassManager &Passes, OptimizationLevel) {
                  Passes.addPass(LoopSimplifyPass());
                  Passes.addPass(zebrafix::Widen());
                });
            Builder.registerFullLinkTimeOptimizationLastEPCallback(
                [&Builder](ModulePassManager &Passes, OptimizationLevel) {
                  Passes.addPass(zebrafix::Protect(Builder));
                });
          }};
}
