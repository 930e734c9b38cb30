// SPDX-License-Identifier: MIT
#include "graph.hpp"

namespace zebrafix {

Graph::Graph() : Nodes(1), Sets(1) {}

unsigned Graph::newNode() {
  Nodes.emplace_back();
  return Nodes.size() - 1;
}

unsigned Graph::newObject(bool ReadOnly) {
  Objects.push_back({newNode(), ReadOnly});
  return Objects.size() - 1;
}

Graph::Set Graph::intern(BitVector Members) {
  Members.resize(Members.find_last() + 1);
  if (Members.empty())
    return Empty;
  auto [Found, IsNew] = Numbers.try_emplace(Members, Sets.size());
  if (IsNew)
    Sets.push_back(std::move(Members));
  return Found->second;
}

Graph::Set Graph::unite(Set A, Set B) {
  if (A == B || A == Empty || B == Empty)
    return std::max(A, B);
  Set &Known = Unions[std::minmax(A, B)];
  if (Known == Empty)
    Known = intern(BitVector(Sets[A]) |= Sets[B]);
  return Known;
}

void Graph::grow(unsigned N, Set By) {
  Set Both = N == Nothing ? Empty : unite(set(N), By);
  if (std::exchange(Nodes[N].Has, Both) != Both && !std::exchange(Nodes[N].Pending, true))
    Pending.push_back(N);
}

void Graph::add(unsigned To, unsigned Object) {
  grow(To, intern(BitVector(Object + 1).set(Object)));
}

void Graph::copy(unsigned From, unsigned To) {
  if (From == To || From == Nothing || To == Nothing)
    return;
  Nodes[From].CopiedTo.push_back(To);
  grow(To, set(From));
}

void Graph::copyIfIn(unsigned From, unsigned Filter, unsigned To) {
  Filters.push_back({From, Filter, To});
}

unsigned Graph::loaded(unsigned Pointer) {
  if (Pointer != Nothing && Nodes[Pointer].Loaded == Nothing) {
    unsigned Made = newNode();
    Nodes[Pointer].Loaded = Made;
    Loads.push_back(Pointer);
  }
  return Nodes[Pointer].Loaded;
}

void Graph::store(unsigned From, unsigned Pointer) {
  if (From == Nothing || Pointer == Nothing)
    return;
  if (Nodes[Pointer].Stored == Nothing) {
    unsigned Made = newNode();
    Nodes[Pointer].Stored = Made;
    Stores.push_back(Pointer);
  }
  copy(From, Nodes[Pointer].Stored);
}

void Graph::watch(unsigned N, std::function<void(unsigned)> Act) {
  Watchers.push_back({N, std::move(Act)});
}

void Graph::propagate() {
  for (; !Pending.empty(); Pending.pop_front()) {
    Node &From = Nodes[Pending.front()];
    From.Pending = false;
    for (unsigned To : From.CopiedTo)
      grow(To, From.Has);
  }
}

// Loads and stores get no edges, of which there would be one for each object and pointer.
void Graph::applyStores() {
  MapVector<Set, Set> Now;
  for (unsigned Pointer : Stores) {
    Set &Values = Now[set(Pointer)];
    Values = unite(Values, set(Nodes[Pointer].Stored));
  }
  for (auto [Targets, Values] : Now)
    if (std::exchange(StoredThrough[Targets], Values) != Values)
      for (unsigned Object : members(Targets).set_bits())
        if (!isReadOnly(Object))
          grow(contents(Object), Values);
}

void Graph::applyLoads() {
  DenseMap<Set, Set> Known;
  for (unsigned Pointer : Loads) {
    auto [Found, IsNew] = Known.try_emplace(set(Pointer));
    if (IsNew) {
      SmallDenseSet<Set, 16> Parts;
      BitVector All;
      for (unsigned Object : members(set(Pointer)).set_bits())
        if (Set Part = set(contents(Object)); Parts.insert(Part).second)
          All |= members(Part);
      Found->second = intern(std::move(All));
    }
    grow(Nodes[Pointer].Loaded, Found->second);
  }
}

void Graph::applyFilters() {
  DenseMap<std::pair<Set, Set>, Set> Known;
  for (auto [From, Filter, To] : Filters) {
    auto [Found, IsNew] = Known.try_emplace({set(From), set(Filter)});
    if (IsNew)
      Found->second = intern(BitVector(members(set(From))) &= members(set(Filter)));
    grow(To, Found->second);
  }
}

void Graph::notify() {
  for (size_t Index = 0; Index < Watchers.size(); ++Index) {
    Watcher &Each = Watchers[Index];
    if (Each.Seen == set(Each.N))
      continue;
    BitVector New = members(set(Each.N));
    New.reset(members(std::exchange(Each.Seen, set(Each.N))));
    for (unsigned Object : New.set_bits())
      Each.Act(Object);
  }
}

void Graph::solve() {
  do {
    propagate();
    applyStores();
    applyLoads();
    applyFilters();
    notify();
  } while (!Pending.empty());
}

} // namespace zebrafix
