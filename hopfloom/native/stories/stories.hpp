// The inner loops of a story: matching the points of two ticks, and following the field's loose quanta.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "common/curves.hpp"

namespace hopfloom {

// For each query, the distance to the first of the nearest points and its number, or `reach` and -1 if none is nearer.
// With a `period`, space wraps round, and everything lies between the origin and that corner.
struct Nearest {
    std::vector<double> distances;
    std::vector<int> numbers;
};
Nearest nearest_points(const Curve& points, const Curve& queries, double reach, std::optional<Point> period);

// The occupied nodes of a field in order, and their registers.
struct Matter {
    std::vector<NodeId> nodes;
    std::vector<uint8_t> quanta, buffer, spin;
};

// Loose quanta, labelled by their causes. A parcel is an amount of quanta on one node with one cause. Parcels move
// as step 1 of the field's law sends quanta, and a node sends the same share of each parcel that it holds.
class Parcels {
  public:
    explicit Parcels(const Grid& grid) : grid_(grid) {}

    size_t count() const { return parcels_.size(); }

    // Replaces the parcels on some nodes, which must be in order, with one each.
    void claim(std::span<const NodeId> nodes, std::span<const int> causes, std::span<const int> amounts);

    // Moves the parcels to the next tick. First they shrink to fit the matter that edits and losses have left.
    void send(const Matter& matter, double flow_cap, double deadlock);

    // The quanta of each cause that may have turned the spins on some nodes of a strand: those that arrived from the
    // side or lay on a congested neighbour. If there are none, heat did it, and all those nearby are suspects.
    std::map<int, double> suspects(std::span<const NodeId> turned, std::vector<NodeId> strand) const;

  private:
    struct Parcel {
        NodeId node;
        int cause;
        double amount;
        NodeId sender = no_node;  // if it has just arrived
    };

    NodeId neighbour(Site site, int spin) const;
    void sort();

    Grid grid_;
    std::vector<Parcel> parcels_, congested_;  // in order of node. The congested ones are those of the tick before.
};

}  // namespace hopfloom
