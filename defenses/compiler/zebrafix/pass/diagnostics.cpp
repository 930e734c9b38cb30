// SPDX-License-Identifier: MIT
// What the pass says.
#include "zebrafix.hpp"

namespace zebrafix {

StringRef sourceName(const Function &F) { return F.getName().split('.').first; }

std::string skipAdvice(const Function &F) {
  return ("leave the function out with --zebrafix-skip=" + sourceName(F)).str();
}

static std::string place(const Function &F, DebugLoc Loc) {
  while (Loc && Loc.getInlinedAt() && Loc->getFilename().starts_with("/usr/"))
    Loc = Loc.getInlinedAt();
  std::string In = ("in " + sourceName(F) + ": ").str();
  if (Loc && Loc.getLine())
    return (Loc->getFilename() + ":" + Twine(Loc.getLine()) + ": " + In).str();
  if (const DISubprogram *Whole = F.getSubprogram())
    return (Whole->getFilename() + ":" + Twine(Whole->getLine()) + ": " + In).str();
  return In;
}

// Copies of a function would otherwise repeat each other.
static bool isNew(const std::string &Text) {
  static StringSet<> Said;
  return Said.insert(Text).second;
}

void fail(const Value &Where, const Twine &Message) {
  std::string Text;
  if (auto *I = dyn_cast<Instruction>(&Where))
    Text = place(*I->getFunction(), I->getDebugLoc());
  else if (auto *F = dyn_cast<Function>(&Where))
    Text = place(*F, {});
  Text += ("zebrafix: " + Message).str();
  if (isNew(Text))
    Where.getContext().emitError(Text);
}

void warn(const Function &F, const DebugLoc &Loc, const Twine &Message) {
  if (isNew((sourceName(F) + Message).str()))
    F.getContext().diagnose(
        DiagnosticInfoInlineAsm(place(F, Loc) + "zebrafix: " + Message, DS_Warning));
}

void note(const Function &F, const DebugLoc &Loc, const Twine &Message) {
  std::string Text = (place(F, Loc) + "zebrafix: " + Message).str();
  if (getenv("ZEBRAFIX_REPORT") && isNew(Text))
    errs() << "note: " << Text << "\n";
}

} // namespace zebrafix
