// The inner loops of one flip of the pulse. docs/pulse.md states the law, and worlds/pulse puts them in order.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "pulse/space.hpp"

namespace hopfloom::pulse {

using Colour = std::array<uint8_t, 3>;
enum State : uint8_t { null, dark, lit, fold };

// The same bytes as BODY in worlds/pulse/matter.py. One with no mass is gone, and `compact` removes it.
struct Body {
    int64_t id;
    Vector at, velocity;
    int64_t mass;
    int32_t born;
    Colour colour;
    uint8_t well;
};
using Bodies = std::span<Body>;  // in order of id, or for wells in order of rank

struct Cells {
    uint8_t *state, *exposure;
    Colour* lineage;
};

struct Flow {
    float x, y;
};

// What the bodies, without the wells, have laid on one point of the mesh.
struct Deposit {
    double mass;
    Vector momentum;
};

// How often light has bound each of the four speeds, and the momentum that the first has cost.
struct Caps {
    int64_t speed = 0, fall = 0, orbit = 0, push = 0;
    Vector momentum;
};

struct Census {
    int64_t count = 0, stars = 0, mass = 0;
    Vector momentum;
};

struct Kick {
    double step, viscosity;
    double cosine, sine;  // of the angle by which velocities turn
    Vector mean_velocity;
};

inline constexpr int full_mass = 4, site_collapse_mass = 12;

// Every sum has a fixed order, so the number of threads changes no bit.
struct Law : Space {
    double gravity, light;
    uint64_t seed, tick;
    int threads;
    Caps caps;

    enum Purpose { exposing, inheriting, folding, sticking };
    Chance chance(int purpose) const { return {seed, uint64_t(purpose), tick}; }
    double horizon(double mass) const { return 2 * gravity * mass / (light * light); }
    double reach() const { return std::clamp(side / 4, 2, 24); }

    // cells.cpp
    void carry(Cells from, Cells to, const Flow* flow, Vector dither) const;
    void flip(Cells cells, uint8_t* next_state, double fold_chance) const;

    // mesh.cpp
    // Drifts for `time` first. `total` takes the wells too. Returns the mean velocity.
    Vector deposit(Bodies bodies, Bodies wells, double time, Deposit* mesh, double* total) const;
    void kick(Bodies bodies, Bodies wells, const Deposit* mesh, const double* potential, Kick kick);
    // Returns the places of the bodies that are heavy enough to collapse on a site.
    std::vector<int32_t> merge(Bodies bodies, const Deposit* mesh, double sticking) const;
    Census compact(Bodies bodies);
    void starlight(Bodies bodies, float* planes) const;

    // wells.cpp
    void swallow(Bodies bodies, Bodies wells);
    void inspiral(Bodies wells);
    void swirl(Bodies wells, Flow* flow, bool* inside);
    void glow(Bodies clusters, float* glow) const;
    int nearest(Vector at, Bodies wells, bool by_pull) const;  // or the one that pulls hardest; -1 for none

  private:
    void join(Body& survivor, Body& other) const {
        const double share = double(other.mass) / (double(survivor.mass) + double(other.mass));
        survivor.at = wrapped(survivor.at + offset(survivor.at, other.at) * share);
        survivor.velocity += (other.velocity - survivor.velocity) * share;
        survivor.mass += other.mass;
        other.mass = 0;
    }

    void cap(Body& body, Caps& capped) const {
        if (body.velocity.squared() <= light * light) [[likely]]
            return;
        const Vector allowed = body.velocity * (light / body.velocity.length());
        capped.momentum += (body.velocity - allowed) * double(body.mass);
        ++capped.speed;
        body.velocity = allowed;
    }
};

}  // namespace hopfloom::pulse
