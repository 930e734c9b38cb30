// SPDX-License-Identifier: MIT
#include "target.hpp"

namespace zebrafix {

SmallVector<StringRef> Assembly::reserved() const {
  SmallVector<StringRef> All = {"XMM15", "XMM14", "XMM13", "XMM12"};
  if (Arm)
    All = {"Q31", "Q30", "Q29", "Q28"};
  All.truncate(dmpMode() ? 4 : 3);
  return All;
}

SmallVector<int> Assembly::spareVectors() const {
  SmallVector<int> Spare;
  for (int Number : seq<int>((Arm ? 32 : 16) - reserved().size()))
    if (!Arm || Number < 8 || Number > 15)
      Spare.push_back(Number);
  return Spare;
}

MCRegister Assembly::vector(const MachineFunction &MF, int Number, unsigned Bytes) const {
  return registerNamed(MF, (!Arm ? "XMM" : Bytes == WordBytes ? "D" : "S") + itostr(Number));
}

SmallVector<StringRef> Assembly::scratch() const {
  if (Arm)
    return {"X16", "X17", "NZCV"};
  return {"R10", "EFLAGS"};
}

std::string Assembly::clobbers() const {
  return Arm ? ",~{x16},~{x17},~{v28},~{v29},~{v30},~{v31},~{cc}"
             : ",~{r10},~{xmm12},~{xmm13},~{xmm14},~{xmm15},~{flags}";
}

static std::string findThread(bool Arm) {
  return Arm ? "mrs x16, tpidr_el0; adrp x17, :gottprel:zebrafix_thread;"
               "ldr x17, [x17, :gottprel_lo12:zebrafix_thread]; add x16, x16, x17;"
             : "movq zebrafix_thread@gottpoff(%rip), %r10;";
}

// By a system call of its own: a C function would push its caller's registers. The bits are
// inverted so that the thread's own block does not repeat either.
std::string Assembly::seed() const {
  // Bytes 6 and 7 go to bits 48 to 55 of a word each, where 0x80 to 0xbf makes no address.
  std::string Shape = !dmpMode() ? ""
                      : Arm      ? "lsr x0, x0, #16; movk x0, #0xa580, lsl #48;"
                                 : "shrq $$16, %rax; movabsq $$0xa580 << 48, %rdi; orq %rdi, %rax;";
  if (Arm)
    return findThread(Arm) +
           "ldr x17, [x16]; cbnz x17, 3f; fmov d29, x0; fmov d30, x1; fmov d31, x2; mov x17, x8;"
           "1: add x0, x16, #8; mov x1, #8; mov x2, #0; mov x8, #278; svc #0;"
           "cmn x0, #4; b.eq 1b; cmp x0, #8; b.eq 2f; brk #1; 2:"
           "ldr x0, [x16, #8]; mvn x0, x0;" +
           Shape +
           "orr x0, x0, #1; stp x0, x0, [x16];"
           "fmov x0, d29; fmov x1, d30; fmov x2, d31; mov x8, x17; 3:";
  return findThread(Arm) +
         "cmpq $$0, %fs:(%r10); jne 3f;"
         "movq %rdi, %xmm12; movq %rsi, %xmm13; movq %rdx, %xmm14; movq %rcx, %xmm15;"
         "1: movq %fs:0, %rdi; leaq 8(%rdi, %r10), %rdi; movl $$8, %esi; xorl %edx, %edx;"
         "movl $$318, %eax; syscall; cmpq $$-4, %rax; je 1b; cmpq $$8, %rax; je 2f; ud2;"
         "2: movq %fs:8(%r10), %rax; notq %rax;" +
         Shape +
         "orq $$1, %rax; movq %rax, %fs:(%r10); movq %rax, %fs:8(%r10);"
         "movq %xmm12, %rdi; movq %xmm13, %rsi; movq %xmm14, %rdx; movq %xmm15, %rcx; 3:";
}

// It zeroes the thread's low half, so that a signal handler seeds a counter of its own.
std::string Assembly::loadCounter() const {
  std::string Text = findThread(Arm);
  Text += Arm ? "str xzr, [x16]; ldr x17, [x16, #8]; dup v30.2d, x17; movi v29.16b, #255;"
              : "movq $$0, %fs:(%r10); movddup %fs:8(%r10), %xmm14; pcmpeqd %xmm13, %xmm13;";
  if (dmpMode())
    Text += Arm ? "ldr q28, [x16, #16];" : "movdqa %fs:16(%r10), %xmm12;";
  return Text;
}

std::string Assembly::step() const {
  return Arm ? "sub v30.2d, v30.2d, v29.2d;" : "psubq %xmm13, %xmm14;";
}

std::string Assembly::saveCounter() const {
  return findThread(Arm) + step() +
         (Arm ? "dup v30.2d, v30.d[1]; str q30, [x16];"
              : "punpckhqdq %xmm14, %xmm14; movdqa %xmm14, %fs:(%r10);");
}

std::string Assembly::gather(StringRef Register, bool Vector, unsigned Half) const {
  std::string R = Register.str();
  if (Arm)
    return Vector ? "dup v31.2d, " + R + (Half ? ".d[1];" : ".d[0];") : "fmov d31, " + R + ";";
  return (Half ? "pshufd $$0xee, " : "movq ") + R + ", %xmm15;";
}

std::string Assembly::seal() const {
  std::string Text = Arm ? "ext v31.16b, v30.16b, v31.16b, #8;" : "palignr $$8, %xmm14, %xmm15;";
  if (dmpMode())
    Text += Arm ? "tbl v31.16b, {v31.16b}, v28.16b;" : "pshufb %xmm12, %xmm15;";
  return Text;
}

std::string Assembly::store(StringRef Memory) const {
  return ((Arm ? "str q31, " : "movaps %xmm15, ") + Memory + ";").str();
}

std::string Assembly::scatter(StringRef Register, bool Vector, unsigned Half) const {
  std::string R = Register.str();
  if (Arm)
    return (dmpMode() ? "uzp1 v31.4s, v31.4s, v31.4s;" : "dup v31.2d, v31.d[1];") +
           (Vector ? "mov " + R + (Half ? ".d[1]" : ".d[0]") + ", v31.d[0];"
                   : "fmov " + R + ", d31;");
  return std::string("pshufd $$") + (dmpMode() ? "8" : "0xee") + ", %xmm15, %xmm15;" +
         (Half ? "punpcklqdq" : "movq") + " %xmm15, " + R + ";";
}

std::string Assembly::zero(StringRef Register) const {
  return (Arm ? "mov " + Register + ", xzr;" : "movq $$0, " + Register + ";").str();
}

std::string Assembly::merge() const {
  if (Arm)
    return std::string("1: ldxp x9, x10, [$0];") +
           (dmpMode() ? "bfi x9, x10, #32, #32;" : "mov x9, x10;") +
           "and x9, x9, $2; orr x9, x9, $1;" + step() + gather("x9") + seal() +
           "fmov x9, d31; mov x10, v31.d[1]; stxp w11, x9, x10, [$0]; cbnz w11, 1b;";
  // rbx may be the base pointer, which cannot be declared as destroyed.
  return std::string("movq %rbx, %r11; movq (%rsi), %rax; movq 8(%rsi), %rdx;"
                     "1: movq %rdx, %rcx;") +
         (dmpMode() ? "shlq $$32, %rcx; movl %eax, %ebx; orq %rbx, %rcx;" : "") +
         "andq %r8, %rcx; orq %rdi, %rcx;" + step() + gather("%rcx") + seal() +
         "movq %xmm15, %rbx; pshufd $$0xee, %xmm15, %xmm15; movq %xmm15, %rcx;"
         "lock cmpxchg16b (%rsi); jnz 1b; movq %r11, %rbx;";
}

std::string Assembly::mergeConstraints() const {
  return Arm ? "r,r,r,~{x9},~{x10},~{x11},~{memory}"
             : "{rsi},{rdi},{r8},~{rax},~{rcx},~{rdx},~{r11},~{flags},~{memory}";
}

std::string Assembly::resetDepth() const {
  return Arm ? "mov x16, sp; mov v29.d[0], x16;" : "movq %rsp, %xmm15; movsd %xmm15, %xmm13;";
}

std::string Assembly::markDepth() const {
  return (Arm ? "fmov x16, d29; cmp sp, x16; b.hs 1f;"
              : "movq %xmm13, %r10; cmpq %r10, %rsp; jae 1f;") +
         resetDepth() + "1:";
}

// It moves the stack pointer down first, as valgrind and signal handlers expect.
std::string Assembly::scrub() const {
  std::string Blank = step() + (Arm ? "movi v31.16b, #0;" : "pxor %xmm15, %xmm15;") + seal();
  if (Arm)
    return Blank + "fmov x16, d29; subs x16, sp, x16; b.ls 2f; add x16, x16, #31;"
                   "and x16, x16, #-32; sub sp, sp, x16;"
                   "1: stp q31, q31, [sp], #32; subs x16, x16, #32; b.ne 1b; 2:";
  return Blank + "movq %xmm13, %r10; subq %rsp, %r10; andq $$-64, %r10; jns 2f; addq %r10, %rsp;"
                 "1: .irp at, 0, 16, 32, 48\nmovaps %xmm15, \\at(%rsp)\n.endr\n"
                 "addq $$64, %rsp; addq $$64, %r10; jnz 1b; 2:";
}

std::optional<std::string> Assembly::probeByLoad(const MachineInstr &MI) const {
  const MachineFunction &MF = *MI.getMF();
  StringRef Name = MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode());
  if (!is_contained({"MOV64mi32", "MOV32mi", "XOR64mi32", "XOR64mi8", "STRXui"}, Name) ||
      !MI.memoperands_empty() || !MF.getFunction().hasFnAttribute("probe-stack"))
    return std::nullopt;
  auto Is = [&](unsigned Index, StringRef Register) {
    const MachineOperand &Operand = MI.getOperand(Index);
    return Operand.isReg() && Operand.getReg() == registerNamed(MF, Register);
  };
  if (Arm ? !Is(0, "XZR") || !Is(1, "SP") || MI.getOperand(2).getImm()
          : !Is(0, "RSP") || MI.getOperand(3).getImm())
    return std::nullopt;
  return Arm ? "ldr xzr, [sp];" : "movd (%rsp), %xmm15;";
}

std::optional<std::string> Assembly::name(const TargetRegisterInfo &Registers, MCRegister R,
                                          bool &Vector) const {
  StringRef Name = Registers.getName(R);
  unsigned Number = Registers.getEncodingValue(R);
  if (Arm) {
    Vector = StringRef("BHSDQ").contains(Name[0]);
    if (Name.contains('_') || (!Vector && !StringRef("WXLF").contains(Name[0])))
      return std::nullopt;
    return Vector ? "v" + utostr(Number) : Number == 31 ? "xzr" : "x" + utostr(Number);
  }
  Vector = Name.starts_with("XMM");
  if (Vector && Number < 16)
    return "%" + Name.lower();
  for (MCRegister Whole : Registers.superregs_inclusive(R))
    if (StringRef Its = Registers.getName(Whole);
        Its.starts_with("R") && Registers.superregs(Whole).empty() && !Name.ends_with("H"))
      return "%" + Its.lower();
  return std::nullopt;
}

void Assembly::displace(MachineInstr &MI, unsigned Bytes, unsigned By) const {
  MachineOperand &Offset = MI.getOperand(slotOperand(MI).getOperandNo() + (Arm ? 1 : 3));
  Offset.setImm(Offset.getImm() + (Arm ? By / Bytes : By));
  MI.dropMemRefs(*MI.getMF());
}

MachineOperand &slotOperand(MachineInstr &MI) {
  return *find_if(MI.operands(), [](MachineOperand &Each) { return Each.isFI(); });
}

MCRegister registerNamed(const MachineFunction &MF, StringRef Name) {
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  // A link has one target.
  static StringMap<unsigned> Numbers;
  if (Numbers.empty())
    for (unsigned R = 1; R < Registers.getNumRegs(); ++R)
      Numbers[Registers.getName(R)] = R;
  return Numbers.lookup(Name);
}

MachineInstrBuilder insertAssembly(MachineBasicBlock &Block, MachineBasicBlock::iterator Before,
                                   const std::string &Text) {
  MachineFunction &MF = *Block.getParent();
  return BuildMI(Block, Before, Block.findDebugLoc(Before),
                 MF.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM))
      .addExternalSymbol(MF.createExternalSymbolName(Text))
      .addImm(InlineAsm::Extra_HasSideEffects);
}

} // namespace zebrafix
