#include "pulse/law.hpp"

namespace hopfloom::pulse {
namespace {

constexpr int batch = 2048;  // bodies whose totals are summed together, on whichever thread
constexpr double merging_density = 8;

// Cloud in cell: calls visit(point, weight) for the four points of the mesh round a position.
template <class Visit>
void corners(Space space, Vector at, Visit visit) {
    const int x = int(at.x), y = int(at.y);
    const double right = at.x - x, up = at.y - y;
    visit(space.index(x, y), (1 - right) * (1 - up));
    visit(space.index(x + 1, y), right * (1 - up));
    visit(space.index(x, y + 1), (1 - right) * up);
    visit(space.index(x + 1, y + 1), right * up);
}

}  // namespace

Vector Law::deposit(Bodies bodies, Bodies wells, double time, Deposit* mesh, double* total) const {
    const Space space = *this;
    Deposit all{};
    const auto drift = [&](Body& body) {
        body.at = space.wrapped(body.at + body.velocity * time);
        const Deposit whole{double(body.mass), body.velocity * double(body.mass)};
        all.mass += whole.mass, all.momentum += whole.momentum;
        return whole;
    };
    std::fill_n(mesh, cells(), Deposit{});
    for (Body& body : bodies) {
        const Deposit whole = drift(body);
        corners(space, body.at, [&](int point, double weight) {
            mesh[point].mass += whole.mass * weight;
            mesh[point].momentum += whole.momentum * weight;
        });
    }
    for (int point = 0; point < cells(); ++point) total[point] = mesh[point].mass;
    for (Body& well : wells) {
        const double mass = drift(well).mass;
        corners(space, well.at, [&](int point, double weight) { total[point] += mass * weight; });
    }
    return all.momentum * (1 / std::max(1.0, all.mass));
}

void Law::kick(Bodies bodies, Bodies wells, const Deposit* mesh, const double* potential, Kick kick) {
    const Space space = *this;
    const auto fall = [=](int x, int y) {
        const auto height = [=](int i, int j) { return potential[space.index(i, j)]; };
        return Vector{height(x - 1, y) - height(x + 1, y), height(x, y - 1) - height(x, y + 1)} * (kick.step / 2);
    };
    const double drag = kick.step * kick.viscosity;
    const auto finish = [=, this](Body& body, Vector velocity, Caps& totals) {
        const Vector own = velocity - kick.mean_velocity;
        body.velocity = kick.mean_velocity + own * kick.cosine + own.turned() * kick.sine;
        cap(body, totals);
        body.at = space.wrapped(body.at + body.velocity * (kick.step / 2));
    };

    // Gravity and the mesh's share of the viscosity are gathered as one.
    static thread_local std::vector<Vector> scratch;
    scratch.resize(cells());
    Vector* const gain = scratch.data();
    share_out(side, threads, [=](int begin, int end) {
        for (int y = begin; y < end; ++y)
            for (int x = 0; x < space.side; ++x) {
                const Deposit& here = mesh[y * space.side + x];
                gain[y * space.side + x] = fall(x, y) + here.momentum * (drag / std::max(here.mass, 1e-200));
            }
    });
    std::vector<Caps> totals((bodies.size() + batch - 1) / batch);
    share_out(int(totals.size()), threads, [=, &totals](int begin, int end) {
        for (size_t part = begin; part < size_t(end); ++part)
            for (Body& body : bodies.subspan(part * batch, std::min<size_t>(batch, bodies.size() - part * batch))) {
                Vector velocity = body.velocity * (1 - drag);
                corners(space, body.at, [&](int point, double weight) { velocity += gain[point] * weight; });
                finish(body, velocity, totals[part]);
            }
    });
    for (const Caps& part : totals) caps.speed += part.speed, caps.momentum += part.momentum;
    for (Body& well : wells) {
        Vector velocity = well.velocity;
        corners(space, well.at, [&](int at, double weight) { velocity += fall(at % side, at / side) * weight; });
        finish(well, velocity, caps);
    }
}

std::vector<int32_t> Law::merge(Bodies bodies, const Deposit* mesh, double stickiness) const {
    struct Crowd {
        int cell, first, last;  // in rank
        int64_t most, least;
    };
    std::vector<Crowd> crowds;
    std::vector<int32_t> crowd_at(cells(), -1), heavy;
    for (int point = 0; point < cells(); ++point)
        if (mesh[point].mass >= merging_density) {
            crowd_at[point] = int(crowds.size());
            crowds.push_back({point, 0, 0, 0, INT64_MAX});
        }
    for (int i = 0; i < int(bodies.size()); ++i) {
        const int64_t mass = bodies[i].mass;
        if (mass >= site_collapse_mass) heavy.push_back(i);
        if (const int place = crowd_at[cell(bodies[i].at)]; place >= 0) {
            Crowd& crowd = crowds[place];
            if (mass > crowd.most) crowd.first = i, crowd.most = mass;
            if (mass <= crowd.least) crowd.last = i, crowd.least = mass;
        }
    }
    const Chance sticks = chance(sticking);
    for (const Crowd& crowd : crowds) {
        if (crowd.first == crowd.last || !(sticks(crowd.cell) < stickiness * double(crowd.most))) continue;
        join(bodies[crowd.first], bodies[crowd.last]);
        if (crowd.most < site_collapse_mass && bodies[crowd.first].mass >= site_collapse_mass)
            heavy.push_back(crowd.first);
    }
    return heavy;
}

Census Law::compact(Bodies bodies) {
    Census census;
    for (Body& body : bodies) {
        if (body.mass <= 0) continue;
        cap(body, caps);
        census.stars += body.mass > full_mass;
        census.mass += body.mass;
        census.momentum += body.velocity * double(body.mass);
        bodies[census.count++] = body;
    }
    return census;
}

void Law::starlight(Bodies bodies, float* planes) const {
    std::vector<std::array<float, 4>> sums(cells());
    for (const Body& body : bodies) {
        const float strength = std::sqrt(float(body.mass)) / 255;
        const std::array<float, 4> shine{strength * body.colour[0], strength * body.colour[1],
                                         strength * body.colour[2]};
        corners(*this, body.at, [&](int point, float weight) {
            for (int k = 0; k < 4; ++k) sums[point][k] += shine[k] * weight;
        });
    }
    for (int k = 0; k < 3; ++k)
        for (int point = 0; point < cells(); ++point) planes[k * cells() + point] = sums[point][k];
}

}  // namespace hopfloom::pulse
