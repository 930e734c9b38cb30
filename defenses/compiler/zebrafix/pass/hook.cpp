// SPDX-License-Identifier: MIT
// Adds our passes to the code generator. LLVM 19 has no extension point for that, but it lets a
// plugin name the register allocator. Ours is a pass that schedules the usual one after itself.
#include "zebrafix.hpp"

namespace zebrafix {
namespace {

template <void (*Step)(MachineFunction &)> struct StepPass : MachineFunctionPass {
  static inline char ID;
  StepPass() : MachineFunctionPass(ID) {}
  StringRef getPassName() const override { return "ZebraFix"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    Step(MF);
    return true;
  }
};

// Folded into another instruction, a spill could not be replaced. x86 has an option for that.
void foldSpills(bool Allowed) {
  if (cl::Option *Option = cl::getRegisteredOptions().lookup("disable-spill-fusing"))
    static_cast<cl::opt<bool> *>(Option)->setValue(!Allowed);
}

void beforeAllocation(MachineFunction &MF) {
  foldSpills(!holdsCounter(MF.getFunction()));
  if (holdsCounter(MF.getFunction()))
    reserveRegisters(MF);
}

struct AfterAllocation : MachineFunctionPass {
  static inline char ID;
  AfterAllocation() : MachineFunctionPass(ID) {}

  // LLVM's own sharing of spill slots comes next, and needs these for unprotected functions.
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<LiveStacks>();
    Usage.addPreserved<LiveStacks>();
    Usage.addPreserved<SlotIndexesWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    foldSpills(true);
    if (!holdsCounter(MF.getFunction()))
      return false;
    getAnalysis<LiveStacks>().releaseMemory();
    protectSpills(MF);
    openFrame(MF);
    return true;
  }
};

void beforeEmission(MachineFunction &MF) {
  if (holdsCounter(MF.getFunction()))
    auditFrame(MF);
}

struct Allocator : StepPass<beforeAllocation> {
  void preparePassManager(PMStack &Stack) override {
    auto *Pipeline = static_cast<TargetPassConfig *>(
        Stack.top()->getTopLevelManager()->findAnalysisPass(&TargetPassConfig::ID));
    Pipeline->insertPass(&ID, createGreedyRegisterAllocator());
    Pipeline->insertPass(&VirtRegRewriterID, new AfterAllocation);
    Pipeline->insertPass(&FuncletLayoutID, new StepPass<beforeEmission>);
  }
};

} // namespace

void hookCodeGenerator() {
  RegisterRegAlloc::setDefault([]() -> FunctionPass * { return new Allocator; });
}

} // namespace zebrafix
