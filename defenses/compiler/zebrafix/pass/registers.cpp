// SPDX-License-Identifier: MIT
// Keeps the counter's registers free, and moves the counter between
// them and its thread's memory wherever control passes between protected and other code.
#include "target.hpp"

namespace zebrafix {

static const Function *calleeOf(const MachineInstr &MI) {
  bool Direct = MI.isCall() && MI.getOperand(0).isGlobal();
  return Direct ? dyn_cast<Function>(MI.getOperand(0).getGlobal()) : nullptr;
}

static MachineInstrBuilder insertWithScratch(MachineBasicBlock &Block,
                                             MachineBasicBlock::iterator Before,
                                             const std::string &Text) {
  MachineFunction &MF = *Block.getParent();
  MachineInstrBuilder Inserted = insertAssembly(Block, Before, Text);
  for (StringRef Name : Assembly(*MF.getFunction().getParent()).scratch())
    Inserted.addReg(registerNamed(MF, Name), RegState::ImplicitDefine | RegState::Dead);
  return Inserted;
}

// Unprotected code pushes the registers that it has to preserve, and on x86-64 others to align its
// stack, so they must hold nothing.
static void clearRegisters(MachineInstr &Call, const Assembly &Asm) {
  MachineFunction &MF = *Call.getMF();
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  if (none_of(Call.operands(), [](MachineOperand &Each) { return Each.isRegMask(); }))
    return;
  for (StringRef Each :
       {"RAX", "RBX", "RCX", "RDX", "RSI", "RDI", "RBP", "R8",  "R9",  "R11", "R12", "R13",
        "R14", "R15", "X19", "X20", "X21", "X22", "X23", "X24", "X25", "X26", "X27", "X28"}) {
    MCRegister R = registerNamed(MF, Each);
    if (bool Vector; R && !MF.getRegInfo().isReserved(R) && !Call.readsRegister(R, &Registers))
      insertAssembly(*Call.getParent(), Call, Asm.zero(*Asm.name(Registers, R, Vector)))
          .addReg(R, RegState::ImplicitDefine | RegState::Dead);
  }
}

// The dead frames are scrubbed first, or other code's pushes would overwrite counters and leave
// the data beside them.
static void callOut(MachineInstr &MI, const Assembly &Asm) {
  MachineFunction &MF = *MI.getMF();
  const Function *Callee = calleeOf(MI);
  bool BySymbol = MI.isCall() && MI.getOperand(0).isSymbol();
  StringRef Name = Callee ? Callee->getName() : BySymbol ? MI.getOperand(0).getSymbolName() : "";
  if (Name == "__stack_chk_fail")
    return;
  insertWithScratch(*MI.getParent(), MI, Asm.scrub() + Asm.saveCounter());
  insertWithScratch(*MI.getParent(), std::next(MI.getIterator()),
                    Asm.loadCounter() + Asm.resetDepth());
  if (!MI.isCall()) {
    // The scrub needs an aligned stack, which only a frame with such an object is sure to have.
    MF.getFrameInfo().CreateStackObject(BlockBytes, Align(BlockBytes), false);
    return;
  }
  clearRegisters(MI, Asm);
  note(MF.getFunction(), MI.getDebugLoc(),
       "calls unprotected code" + (Name.empty() ? "" : (": " + Name).str()));
  if (BySymbol && !Name.starts_with("mem"))
    warn(MF.getFunction(), MI.getDebugLoc(),
         "the compiler calls `" + Name + "` for this, which is not protected; if the operands " +
             "are secret, compute it with narrower integers");
}

// Runs once the spills are protected, since an entry point's first ones need the counter.
void openFrame(MachineFunction &MF) {
  Assembly Asm(*MF.getFunction().getParent());
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  // Its use of the stack pointer keeps it after the prologue.
  auto AtStart = [&](const std::string &Text) {
    insertWithScratch(MF.front(), MF.front().begin(), Text)
        .addReg(registerNamed(MF, Asm.Arm ? "SP" : "RSP"), RegState::Implicit);
  };
  if (isInner(MF.getFunction())) {
    if (Frame.hasCalls() || any_of(seq(Frame.getObjectIndexEnd()),
                                   [&](int Slot) { return !Frame.isDeadObjectIndex(Slot); }))
      AtStart(Asm.markDepth());
    return;
  }
  AtStart(Asm.seed() + Asm.loadCounter() + Asm.resetDepth());
  for (MachineBasicBlock &Block : MF)
    if (Block.isReturnBlock())
      insertWithScratch(Block, Block.getFirstTerminator(), Asm.scrub() + Asm.saveCounter())
          .addReg(registerNamed(MF, Asm.Arm ? "SP" : "RSP"), RegState::Implicit);
}

void reserveRegisters(MachineFunction &MF) {
  Assembly Asm(*MF.getFunction().getParent());
  const TargetRegisterInfo *Registers = MF.getSubtarget().getRegisterInfo();
  SmallVector<MCRegister> Reserved;
  for (StringRef Name : Asm.reserved())
    Reserved.push_back(registerNamed(MF, Name));

  for (MachineBasicBlock &Block : MF) {
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      bool ToInner = calleeOf(MI) && isInner(*calleeOf(MI));
      auto Destroys = [&](MCRegister R) { return MI.modifiesRegister(R, Registers); };
      if (!ToInner && (MI.isCall() || any_of(Reserved, Destroys)))
        callOut(MI, Asm);
    }
    // The allocator cannot be told to reserve them, but it avoids a register that is always live.
    MachineInstrBuilder Use = insertAssembly(Block, Block.getFirstTerminator(), "");
    for (MCRegister R : Reserved) {
      Use.addReg(R, RegState::Implicit);
      Block.addLiveIn(R);
    }
  }
}

} // namespace zebrafix
