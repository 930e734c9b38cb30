// SPDX-License-Identifier: MIT
// Solves inclusions between sets of objects. A large program has few distinct sets, so each is
// kept once and a node holds only its number.
#pragma once

namespace zebrafix {

class Graph {
public:
  using Set = unsigned;
  static constexpr Set Empty = 0;
  // A node that stays empty.
  static constexpr unsigned Nothing = 0;

  Graph();
  unsigned newNode();
  // Stores to a read-only object are ignored.
  unsigned newObject(bool ReadOnly);
  unsigned contents(unsigned Object) const { return Objects[Object].Contents; }
  bool isReadOnly(unsigned Object) const { return Objects[Object].ReadOnly; }

  void add(unsigned To, unsigned Object);
  void copy(unsigned From, unsigned To);
  // Copies only the objects that Filter has too.
  void copyIfIn(unsigned From, unsigned Filter, unsigned To);
  // The node for all that the objects of Pointer contain.
  unsigned loaded(unsigned Pointer);
  void store(unsigned From, unsigned Pointer);
  // Calls Act once for each object that N has or gains. It may add inclusions.
  void watch(unsigned N, std::function<void(unsigned)> Act);
  void solve();

  Set set(unsigned N) const { return Nodes[N].Has; }
  const BitVector &members(Set S) const { return Sets[S]; }
  bool has(unsigned N, unsigned Object) const {
    return Object < members(set(N)).size() && members(set(N))[Object];
  }

private:
  struct Node {
    Set Has = Empty;
    unsigned Loaded = Nothing, Stored = Nothing;
    bool Pending = false;
    SmallVector<unsigned, 2> CopiedTo;
  };
  struct ObjectInfo {
    unsigned Contents;
    bool ReadOnly;
  };
  struct Watcher {
    unsigned N;
    std::function<void(unsigned)> Act;
    Set Seen = Empty;
  };

  Set intern(BitVector Members);
  Set unite(Set A, Set B);
  void grow(unsigned N, Set By);
  void propagate();
  void applyStores();
  void applyLoads();
  void applyFilters();
  void notify();

  std::vector<Node> Nodes;
  std::vector<ObjectInfo> Objects;
  std::deque<BitVector> Sets; // each ends with its highest member
  DenseMap<BitVector, Set> Numbers;
  DenseMap<std::pair<Set, Set>, Set> Unions;
  DenseMap<Set, Set> StoredThrough;
  std::vector<unsigned> Loads, Stores;
  std::vector<std::array<unsigned, 3>> Filters;
  std::deque<Watcher> Watchers;
  std::deque<unsigned> Pending;
};

} // namespace zebrafix
