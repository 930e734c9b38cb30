// SPDX-License-Identifier: MIT
// The layout of protected memory, and the steps of the pass. plugin.cpp has their order.
#pragma once

namespace zebrafix {

// A pointer to protected memory is its storage's address, halved, with the top bit set. So
// arithmetic on it works as before, one shift finds the storage, and its sign gives its kind.
constexpr uint64_t Tag = 1ull << 63;
constexpr unsigned WordBytes = 8, BlockBytes = 16;
// Until the last step, accesses to storage are of whole words, told apart by this address space.
constexpr unsigned StorageSpace = 1;

class Flow;
class Shapes;

// diagnostics.cpp
void fail(const Value &Where, const Twine &Message);
void warn(const Function &F, const DebugLoc &Loc, const Twine &Message);
void note(const Function &F, const DebugLoc &Loc, const Twine &Message);
StringRef sourceName(const Function &F);
std::string skipAdvice(const Function &F);

// A function is an entry point, the protected copy of one in its call tree, or neither.
constexpr char EntryAttribute[] = "zebrafix-entry", InnerAttribute[] = "zebrafix-inner";
inline bool isEntry(const Function &F) { return F.hasFnAttribute(EntryAttribute); }
inline bool isInner(const Function &F) { return F.hasFnAttribute(InnerAttribute); }
// Both keep the counter in a register.
inline bool holdsCounter(const Function &F) { return isEntry(F) || isInner(F); }
// The user has left it out of every call tree.
inline bool isSkipped(const Function &F) { return F.hasFnAttribute("zebrafix-skip"); }

// entries.cpp
void markEntries(Module &M);
bool claimEntries(Module &M);
bool dmpMode();

// A counter shares its block's low half, so that a return address lands on the data.
inline unsigned dataOffset() { return dmpMode() ? 0 : WordBytes; }

// widen.cpp
void widenByteLoops(Function &F, FunctionAnalysisManager &Analyses);

// tuning.cpp
void inlineRepeatedUpdates(Function &F);
void vectoriseArithmetic(Function &F, FunctionAnalysisManager &Analyses);

// calls.cpp
SmallVector<CallBase *> callsIn(Function &F);
bool fitsRegister(Type *T);
// Whether the call gives F its arguments and gets its result, even if their types differ.
bool canCall(const CallBase &Call, const Function &F);
// May replace the call.
void callAsDefined(CallBase &Call, Function &F);
void makeCallsDirect(Function &F, const Flow &Complete, const Flow &Pointers);

// refusals.cpp
bool canProtect(Function &F);

// tree.cpp
bool protectCallTrees(Module &M);
Function *protectedCopy(Function &F);
void removeUnusedCopies(Module &M);

// placement.cpp
// The pointer that it writes through, if any.
Value *written(Instruction &I);
bool placeObjects(Module &M, const Flow &Complete);
bool isProtectedObject(const Value &Object);
// Whether a thread or a signal handler may write it while other code does.
bool isSharedObject(const Value &Object);

// sharing.cpp
DenseSet<const Value *> sharedObjects(Module &M, const Flow &Complete, const Flow &Pointers);

// library.cpp. Public and Text functions need plain memory, but follow no pointer in it.
enum class Library {
  None,
  Copy,
  Fill,
  Read,
  Allocate,
  Resize,
  Free,
  Send,
  Receive,
  Lock,
  Public,
  Text
};
Library libraryKind(const CallBase &Call);
inline bool worksOnMemory(Library What) {
  return What == Library::Copy || What == Library::Fill || What == Library::Read;
}
StringRef calleeName(const CallBase &Call);
void wrapLibraryPointers(Module &M);
void expandLibraryCalls(Module &M, const Flow &Complete);
// For the calls that were not worth expanding.
void redirectToHelper(CallInst &Call);

// transfers.cpp
Library transferKind(const CallBase &Call);
unsigned bufferOperand(const CallBase &Call);
void goThroughPages(CallInst &Call);

// runtime.cpp
bool linkRuntime(Module &M);
void finishRuntime(Module &M);
bool isRuntime(const Function &F);
// Copies of its memcpy(), loads and stores that take every kind of pointer, out of line.
void addHelpers(Module &M);
bool isHelper(const Function &F);
CallInst *callHelper(IRBuilderBase &B, const Twine &Name, ArrayRef<Value *> Arguments);

// specialise.cpp
void specialise(Module &M, const Flow &Complete);

// objects.cpp
bool deferPointerInitialisers(Module &M);
void relocateObjects(Module &M);

// combine.cpp
void combineStores(Function &F, const Shapes &All, const Flow &Complete);

// access.cpp
SetVector<Function *> translateAccesses(Module &M);

// arguments.cpp
void keepArgumentsOffStack(Module &M);

// fresh.cpp
void mergeAtomically(IRBuilderBase &B, Value *Word, Value *Bits, Value *Kept);
void makeStoresFresh(Function &F);
void seedCounter(IRBuilderBase &B);

// hook.cpp, and the passes that it adds to the code generator
void hookCodeGenerator();
void reserveRegisters(MachineFunction &MF);
void protectSpills(MachineFunction &MF);
void openFrame(MachineFunction &MF);
void auditFrame(MachineFunction &MF);

} // namespace zebrafix
