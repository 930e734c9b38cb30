// SPDX-License-Identifier: MIT
// Gives a protected function one copy for each mix of pointers that it is called with, so that
// few accesses have to test a pointer's kind or its alignment. It changes speed only: the
// analysis runs again afterwards.
#include "shape.hpp"

namespace zebrafix {
namespace {

constexpr unsigned CopiesOfOneFunction = 6;
// Further copies may add this many instructions, which bounds the time of a link.
constexpr long Growth = 4000;

class Specialiser {
public:
  Specialiser(Module &M, const Flow &Complete) : Complete(Complete), General(M, Complete) {}

  void run(Module &M) {
    for (Function *F : SmallVector<Function *>(make_pointer_range(make_filter_range(M, isEntry))))
      for (CallBase *Call : callsIn(*F))
        redirect(*Call, *Call, General);
    for (; !Waiting.empty(); Waiting.pop_front()) {
      Version &Next = Waiting.front();
      Shapes Inside(*Next.Original, Next.Parameters, Complete);
      for (auto [Call, Copy] : Next.Calls)
        redirect(*Call, *Copy, Inside);
    }
  }

private:
  struct Version {
    Function *Original;
    SmallVector<Shape> Parameters;
    SmallVector<std::pair<CallBase *, CallBase *>> Calls; // the original's, and the copy's
  };

  static Shape rounded(Shape Exact) {
    if (Exact.IfProtected && !(*Exact.IfProtected == Residue{WordBytes, 0}))
      Exact.IfProtected = Residue();
    Exact.MayBePlain |= !Exact.IfProtected;
    return Exact;
  }

  void redirect(CallBase &Call, CallBase &Copy, const Shapes &Inside) {
    Function *Callee = Call.getCalledFunction();
    if (!Callee || !isInner(*Callee))
      return;
    SmallVector<Shape> Given;
    for (Value *Each : Call.args())
      Given.push_back(rounded(Inside.of(Each)));
    auto &Made = Versions[Callee];
    auto Matching = [&] { return find_if(Made, [&](auto &Each) { return Each.first == Given; }); };
    if (Matching() == Made.end() && !Made.empty()) {
      long Size = Callee->getInstructionCount();
      if (Made.size() + 1 < CopiesOfOneFunction && Size <= Left)
        Left -= Size;
      else
        for (auto [Each, Parameter] : zip(Given, Callee->args()))
          Each = rounded(General.of(&Parameter));
    }
    if (Matching() == Made.end())
      Made.emplace_back(Given, copy(*Callee, Given));
    Copy.setCalledFunction(Matching()->second);
  }

  Function *copy(Function &F, ArrayRef<Shape> Parameters) {
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(&F, Map);
    Waiting.push_back({&F, SmallVector<Shape>(Parameters), {}});
    for (CallBase *Call : callsIn(F))
      Waiting.back().Calls.emplace_back(Call, cast<CallBase>(Map[Call]));
    return Copy;
  }

  const Flow &Complete;
  const Shapes General;
  std::map<Function *, SmallVector<std::pair<SmallVector<Shape>, Function *>>> Versions;
  std::deque<Version> Waiting;
  long Left = Growth;
};

} // namespace

void specialise(Module &M, const Flow &Complete) {
  SmallVector<Function *> Originals(make_pointer_range(make_filter_range(M, isInner)));
  Specialiser(M, Complete).run(M);
  for (Function *F : Originals)
    F->dropAllReferences();
  for (Function *F : Originals)
    F->eraseFromParent();
}

} // namespace zebrafix
