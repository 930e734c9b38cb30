// SPDX-License-Identifier: MIT
// All that differs between x86-64 and arm64, most of it assembly text.
//
// Protected code keeps four vector registers to itself: the counter, in the high half; -1 to step
// it, with the lowest stack pointer so far in the low half; the byte order for dmp mode; and the
// block that is being built.
#pragma once

#include "zebrafix.hpp"

namespace zebrafix {

class Assembly {
public:
  explicit Assembly(const Module &M) : Arm(Triple(M.getTargetTriple()).isAArch64()) {}

  // By LLVM's names. The block comes first.
  SmallVector<StringRef> reserved() const;
  // The numbers of the other vector registers that a function need not preserve.
  SmallVector<int> spareVectors() const;
  MCRegister vector(const MachineFunction &MF, int Number, unsigned Bytes) const;
  // The registers that the counter's loads and saves, markDepth() and scrub() destroy.
  SmallVector<StringRef> scratch() const;
  // What inline assembly has to declare to use all of those.
  std::string clobbers() const;

  // Gives the thread a random counter, unless it has one that no interrupted code is using. On
  // x86-64 it also destroys rax and r11.
  std::string seed() const;
  std::string loadCounter() const;
  std::string saveCounter() const;
  std::string step() const;
  // Puts a general register, or one half of a vector register, in the block's low half.
  std::string gather(StringRef Register, bool Vector = false, unsigned Half = 0) const;
  // Adds the counter to that.
  std::string seal() const;
  std::string store(StringRef Memory) const;
  // The reverse of gather() and seal().
  std::string scatter(StringRef Register, bool Vector, unsigned Half) const;
  std::string zero(StringRef Register) const;
  // Changes part of a block's data in one atomic step. Its operands are the block's address, the
  // new bits, and the mask of those to keep.
  std::string merge() const;
  std::string mergeConstraints() const;

  std::string resetDepth() const;
  std::string markDepth() const;
  // Overwrites the stack from the lowest point that it has reached up to its pointer.
  std::string scrub() const;

  // The assembler's name for the whole of a register, or nothing if we cannot spill it.
  std::optional<std::string> name(const TargetRegisterInfo &Registers, MCRegister R,
                                  bool &Vector) const;
  // A load, to stand in for the store of a stack probe; or nothing, if it is no probe.
  std::optional<std::string> probeByLoad(const MachineInstr &MI) const;
  // Moves a spill or a reload of so many bytes further into its slot.
  void displace(MachineInstr &MI, unsigned Bytes, unsigned By) const;

  const bool Arm;
};

MachineOperand &slotOperand(MachineInstr &MI);
MCRegister registerNamed(const MachineFunction &MF, StringRef Name);
MachineInstrBuilder insertAssembly(MachineBasicBlock &Block, MachineBasicBlock::iterator Before,
                                   const std::string &Text);

} // namespace zebrafix
