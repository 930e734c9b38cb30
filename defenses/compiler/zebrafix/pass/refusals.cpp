// SPDX-License-Identifier: MIT
// The functions that cannot be protected, and what to do about each.
#include "zebrafix.hpp"

namespace zebrafix {

static bool hasVectorRegisters(const Function &F) {
  SmallVector<StringRef> Features;
  SplitString(F.getFnAttribute("target-features").getValueAsString(), Features, ",");
  return none_of(Features, [](StringRef Each) {
    return is_contained({"-sse", "-sse2", "-neon", "-fp-armv8", "+soft-float"}, Each);
  });
}

// The option that adds code which reads memory as it was laid out, or uses our registers.
static StringRef clashingOption(const Function &F) {
  for (auto Each : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                    Attribute::SanitizeMemory, Attribute::SanitizeMemTag, Attribute::SanitizeThread,
                    Attribute::SafeStack, Attribute::ShadowCallStack})
    if (F.hasFnAttribute(Each))
      return "-fsanitize";
  if (F.hasFnAttribute("split-stack"))
    return "-fsplit-stack";
  if (F.hasFnAttribute("fentry-call") || F.hasFnAttribute("instrument-function-entry-inlined"))
    return "-pg or -finstrument-functions-after-inlining";
  if (F.hasFnAttribute("xray-instruction-threshold"))
    return "-fxray-instrument";
  return hasVectorRegisters(F) ? "" : "-mgeneral-regs-only, -mno-sse or their like";
}

bool canProtect(Function &F) {
  std::string Skip = isEntry(F) ? "" : ", or " + skipAdvice(F);
  auto Refuse = [&](const Value &Where, const Twine &Why) { return fail(Where, Why), false; };
  if (StringRef Option = clashingOption(F); !Option.empty())
    return Refuse(F, "protected code cannot be built with " + Option + "; remove that option");
  if (isEntry(F) && !is_contained({CallingConv::C, CallingConv::Fast}, F.getCallingConv()))
    return Refuse(F, "an entry point needs the default calling convention; mark a function that "
                     "this one calls");
  if (F.isVarArg())
    return Refuse(F, "a variadic function stores its arguments unprotected; give it fixed ones" +
                         Skip);
  if (any_of(F, [](BasicBlock &Block) { return Block.hasAddressTaken(); }))
    return Refuse(F, "a computed goto cannot be protected; use a switch" + Skip);
  for (CallBase *Call : callsIn(F))
    if (isa<InvokeInst>(Call) || Call->hasFnAttr(Attribute::ReturnsTwice))
      return Refuse(*Call,
                    "exceptions and setjmp() cannot be protected; move this to a caller" + Skip);
  return true;
}

} // namespace zebrafix
