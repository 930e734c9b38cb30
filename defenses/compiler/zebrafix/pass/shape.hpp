// SPDX-License-Identifier: MIT
// Whether a pointer is protected, and where in its word it then points. The alignment on a load
// or a store is not trusted, since C that casts buffers breaks it and still works.
#pragma once

#include "flow.hpp"

namespace zebrafix {

// The address is Offset more than a multiple of Step, a power of two up to WordBytes.
struct Residue {
  unsigned Step = 1, Offset = 0;

  bool isExact() const { return Step == WordBytes; }
  Residue plus(uint64_t Bytes) const { return {Step, unsigned((Offset + Bytes) % Step)}; }
  bool operator==(const Residue &Other) const {
    return Step == Other.Step && Offset == Other.Offset;
  }
};

struct Shape {
  bool MayBePlain = false;
  std::optional<Residue> IfProtected;

  Kind kind() const {
    return !IfProtected ? Kind::Plain : MayBePlain ? Kind::Either : Kind::Protected;
  }
  bool operator==(const Shape &Other) const {
    return MayBePlain == Other.MayBePlain && IfProtected == Other.IfProtected;
  }
};

class Shapes {
public:
  Shapes(Module &M, const Flow &Complete);
  // Of one function's pointers, when it is called with those.
  Shapes(Function &F, ArrayRef<Shape> Parameters, const Flow &Complete);
  Shape of(const Value *Pointer) const;

private:
  Shape derive(const Value &Pointer) const;
  void solve(ArrayRef<const Value *> Pointers);

  const Flow &Complete;
  const bool AcrossCalls;
  DenseMap<const Value *, Shape> Known;
};

} // namespace zebrafix
