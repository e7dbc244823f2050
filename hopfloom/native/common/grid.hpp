// A box of lattice sites, numbered in the order of a register's entries.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/lattices.hpp"

namespace hopfloom {

using Site = std::array<int, 3>;
using NodeId = int32_t;
inline constexpr NodeId no_node = -1;
inline constexpr int64_t max_nodes = 1 << 30;
inline constexpr int max_side = 1 << 16;

inline void require(bool condition, const char* complaint) {
    if (!condition) throw std::invalid_argument(complaint);
}

inline Site operator+(Site a, Site b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Site operator-(Site a, Site b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

enum class Boundary { periodic, wall, open };

class Grid {
  public:
    Grid(const std::string& lattice, Site box, const std::string& edge) : size(box) {
        require(lattice == "hex6" || lattice == "oct8" || lattice == "fcc12", "unknown lattice");
        require(edge == "periodic" || edge == "wall" || edge == "open", "unknown boundary");
        boundary = edge == "periodic" ? Boundary::periodic : edge == "wall" ? Boundary::wall : Boundary::open;
        lattice == "hex6" ? adopt<Hex6>() : lattice == "oct8" ? adopt<Oct8>() : adopt<Fcc12>();
        for (int k = 0; k < dimensions; ++k)
            require(size[k] >= 2 && size[k] <= max_side && size[k] % stride == 0, "a side does not fit the lattice");
        require(dimensions == 3 || size[2] == 1, "a flat lattice is one site deep");
        require(int64_t{row()} * size[1] * size[2] <= max_nodes, "too many nodes");
    }

    int degree() const { return int(ports.size()); }
    int row() const { return size[0] / stride; }
    NodeId nodes() const { return row() * size[1] * size[2]; }
    bool is_port(int spin) const { return spin >= 1 && spin <= degree(); }
    bool is_site(Site s) const { return stride == 1 || ((s[0] + s[1] + s[2]) & 1) == 0; }

    bool contains(Site s) const {
        return s[0] >= 0 && s[0] < size[0] && s[1] >= 0 && s[1] < size[1] && s[2] >= 0 && s[2] < size[2];
    }

    Site site(NodeId node) const {
        const int line = node / row(), y = line % size[1], z = line / size[1];
        return {node % row() * stride + ((y + z) & (stride - 1)), y, z};
    }

    NodeId node(Site s) const { return (s[2] * size[1] + s[1]) * row() + (s[0] >> (stride - 1)); }

    Site wrapped(Site s) const {
        for (int k = 0; k < 3; ++k) s[k] = (s[k] % size[k] + size[k]) % size[k];
        return s;
    }

    Site size;
    Boundary boundary;
    int dimensions, stride;  // with stride 2, only sites of even x + y + z exist
    std::vector<Site> ports;

  private:
    template <class Lattice>
    void adopt() {
        dimensions = Lattice::dimensions;
        stride = Lattice::stride;
        for (const int sign : {1, -1})
            for (const auto& axis : Lattice::axes) ports.push_back({sign * axis[0], sign * axis[1], sign * axis[2]});
    }
};

}  // namespace hopfloom
