#include <cstring>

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

// Takes a few bodies at a time through each step in turn. The processor overlaps the turns of a short loop far better
// than those of one long loop, and so few bodies stay in its nearest cache meanwhile.
template <class... Step>
void in_steps(Bodies bodies, Step... steps) {
    constexpr size_t few = 128;
    for (size_t first = 0; first < bodies.size(); first += few) {
        const Bodies some = bodies.subspan(first, std::min(few, bodies.size() - first));
        (std::for_each(some.begin(), some.end(), steps), ...);
    }
}

}  // namespace

Vector Law::deposit(Bodies bodies, Bodies wells, double time, Deposit* mesh, double* total) const {
    const Space space = *this;
    Deposit all{};
    const auto drift = [=, &all](Body& body) {
        body.at = space.wrapped(body.at + body.velocity * time);
        all.mass += double(body.mass), all.momentum += body.velocity * double(body.mass);
    };
    std::memset(static_cast<void*>(mesh), 0, cells() * sizeof(Deposit));
    for (Body& body : bodies) {
        drift(body);
        const double mass = double(body.mass);
        const Vector momentum = body.velocity * mass;
        corners(space, body.at, [&](int point, double weight) {
            // Part by part, so that the compiler's loads match its stores, which a near body reads back at once.
            Deposit& here = mesh[point];
            here.mass += mass * weight, here.momentum.x += momentum.x * weight, here.momentum.y += momentum.y * weight;
        });
    }
    for (int point = 0; point < cells(); ++point) total[point] = mesh[point].mass;
    for (Body& well : wells) {
        drift(well);
        corners(space, well.at, [&](int point, double weight) { total[point] += double(well.mass) * weight; });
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
    const auto turn = [=](Body& body) {
        const Vector own = body.velocity - kick.mean_velocity;
        body.velocity = kick.mean_velocity + own * kick.cosine + own.turned() * kick.sine;
    };
    const auto drift_within_cap = [=, this](Caps& totals) {
        return [=, this, &totals](Body& body) {
            cap(body, totals);
            body.at = space.wrapped(body.at + body.velocity * (kick.step / 2));
        };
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
    const auto gather = [=](Body& body) {
        Vector velocity = body.velocity * (1 - drag);
        corners(space, body.at, [&](int point, double weight) { velocity += gain[point] * weight; });
        body.velocity = velocity;
    };
    std::vector<Caps> totals((bodies.size() + batch - 1) / batch);
    share_out(int(totals.size()), threads, [=, &totals](int begin, int end) {
        for (size_t part = begin; part < size_t(end); ++part) {
            const Bodies some = bodies.subspan(part * batch, std::min<size_t>(batch, bodies.size() - part * batch));
            in_steps(some, gather, turn, drift_within_cap(totals[part]));
        }
    });
    for (const Caps& part : totals) caps.speed += part.speed, caps.momentum += part.momentum;
    const auto gather_gravity = [=](Body& well) {
        corners(space, well.at,
                [&](int at, double weight) { well.velocity += fall(at % space.side, at / space.side) * weight; });
    };
    in_steps(wells, gather_gravity, turn, drift_within_cap(caps));
}

std::vector<int32_t> Law::merge(Bodies bodies, const Deposit* mesh, double stickiness) const {
    struct Crowd {
        int cell, first, last;  // in rank
        int64_t most, least;
    };
    const Space space = *this;
    const int count = int(bodies.size());
    std::vector<int32_t> heavy;
    for (int i = 0; i < count; ++i)
        if (bodies[i].mass >= site_collapse_mass) heavy.push_back(i);

    // A cell's chance grows with its heaviest body, so most cells can be ruled out before their bodies are ranked.
    const auto sticks = [=, luck = chance(sticking)](int cell, int64_t most) {
        return mesh[cell].mass >= merging_density && luck(cell) < stickiness * double(most);
    };
    std::vector<Crowd> crowds;
    std::vector<int32_t> crowd_at(cells(), -1);
    const auto watch = [&](int cell, int64_t most) {
        if (!sticks(cell, most) || crowd_at[cell] >= 0) return;
        crowd_at[cell] = int(crowds.size());
        crowds.push_back({cell, 0, 0, 0, INT64_MAX});
    };
    for (int cell = 0; cell < space.cells(); ++cell) watch(cell, site_collapse_mass - 1);
    for (const int i : heavy) watch(space.cell(bodies[i].at), bodies[i].mass);

    for (int i = 0; i < count; ++i)
        if (const int place = crowd_at[space.cell(bodies[i].at)]; place >= 0) [[unlikely]] {
            Crowd& crowd = crowds[place];
            const int64_t mass = bodies[i].mass;
            if (mass > crowd.most) crowd.first = i, crowd.most = mass;
            if (mass <= crowd.least) crowd.last = i, crowd.least = mass;
        }
    for (const Crowd& crowd : crowds) {
        if (crowd.first == crowd.last || !sticks(crowd.cell, crowd.most)) continue;
        join(bodies[crowd.first], bodies[crowd.last]);
        if (crowd.most < site_collapse_mass && bodies[crowd.first].mass >= site_collapse_mass)
            heavy.push_back(crowd.first);
    }
    return heavy;
}

Census Law::compact(Bodies bodies) {
    int64_t count = 0, stars = 0, mass = 0;
    Vector momentum;
    for (Body& body : bodies) {
        if (body.mass <= 0) continue;
        cap(body, caps);
        stars += body.mass > full_mass;
        mass += body.mass;
        momentum += body.velocity * double(body.mass);
        bodies[count++] = body;
    }
    return {count, stars, mass, momentum};
}

void Law::starlight(Bodies bodies, float* planes) const {
    using Shine = float __attribute__((vector_size(16)));
    std::vector<Shine> sums(cells());
    for (const Body& body : bodies) {
        const auto [red, green, blue] = body.colour;
        const Shine shine = Shine{float(red), float(green), float(blue)} * (std::sqrt(float(body.mass)) / 255);
        corners(*this, body.at, [&](int point, float weight) { sums[point] += shine * weight; });
    }
    for (int k = 0; k < 3; ++k)
        for (int point = 0; point < cells(); ++point) planes[k * cells() + point] = sums[point][k];
}

}  // namespace hopfloom::pulse
