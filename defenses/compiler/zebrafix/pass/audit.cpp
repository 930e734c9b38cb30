// SPDX-License-Identifier: MIT
// On the finished machine code: warns of every store to the stack that is not fresh, and refuses
// code that was added too late for registers.cpp to keep the counter safe from it.
#include "target.hpp"

namespace zebrafix {

// Return addresses, frame pointers and canaries are the same whatever the secret.
static bool isPublic(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  auto IsFrameRecord = [&](const MachineOperand &Each) {
    return !Each.isReg() || Each.getReg() == Registers.getFrameRegister(MF) ||
           is_contained({"LR", "SP", "RSP"}, StringRef(Registers.getName(Each.getReg())));
  };
  bool Framed = MF.getFunction().getFnAttribute("frame-pointer").getValueAsString() == "all";
  if (MI.isCall() ||
      (Framed && MI.getFlag(MachineInstr::FrameSetup) && all_of(MI.operands(), IsFrameRecord)))
    return true;
  return any_of(MI.memoperands(), [&](MachineMemOperand *Each) {
    auto *Slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(Each->getPseudoValue());
    return Slot && Slot->getFrameIndex() == MF.getFrameInfo().getStackProtectorIndex();
  });
}

// A store that the IR had. If it leaves protected memory, placement.cpp has said so.
static bool isFromSource(const MachineInstr &MI) {
  const TargetRegisterInfo *Registers = MI.getMF()->getSubtarget().getRegisterInfo();
  bool OnStack = any_of(MI.memoperands(), [](MachineMemOperand *Each) {
    return Each->isStore() &&
           (Each->getPseudoValue() || isa_and_nonnull<AllocaInst>(Each->getValue()));
  });
  MCRegister StackPointer = registerNamed(*MI.getMF(), "RSP");
  return !OnStack && !(StackPointer && MI.modifiesRegister(StackPointer, Registers));
}

static bool destroysCounter(const MachineInstr &MI, const Assembly &Asm) {
  const MachineFunction &MF = *MI.getMF();
  bool AfterSave = isEntry(MF.getFunction()) && MI.getParent()->isReturnBlock();
  return !MI.isInlineAsm() && !MI.isCall() && !MI.isMetaInstruction() && !AfterSave &&
         !MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode()).starts_with("VZERO") &&
         any_of(drop_begin(Asm.reserved()), [&](StringRef Name) {
           return MI.definesRegister(registerNamed(MF, Name), MF.getSubtarget().getRegisterInfo());
         });
}

void auditFrame(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  Assembly Asm(*F.getParent());
  MCRegister Built = registerNamed(MF, Asm.reserved().front());
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      StringRef Name = MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode());
      if (destroysCounter(MI, Asm))
        fail(F, "the code generator overwrites the counter's register (" + Name +
                    "); remove the option or attribute that adds this");
      // Its store would overwrite a dead frame's counter, and leave the data.
      if (auto Load = Asm.probeByLoad(MI)) {
        insertAssembly(Block, MI, *Load);
        MI.eraseFromParent();
      } else if (MI.mayStore() && !MI.isInlineAsm() && !MI.readsRegister(Built, nullptr) &&
                 !isPublic(MI) && !isFromSource(MI)) {
        warn(F, MI.getDebugLoc(),
             "the code generator stores a value on the stack, which is not fresh (" + Name + ")");
      }
    }
}

} // namespace zebrafix
