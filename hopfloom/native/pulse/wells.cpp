#include <cstring>

#include "pulse/law.hpp"

namespace hopfloom::pulse {
namespace {

// The bodies near any of some discs, filed by blocks of cells, so that many wells cost little more than one.
class Neighbourhoods {
  public:
    explicit Neighbourhoods(Space space) : blocks_{space.side / block}, last_(blocks_.cells(), unwatched) {}

    void watch(Vector middle, double radius) {
        blocks_near(middle, radius, [&](int place) { last_[place] = none; });
    }

    void file(Bodies bodies) {
        bodies_ = bodies;
        previous_.resize(bodies.size());
        const Space blocks = blocks_;
        for (int i = 0; i < int(bodies.size()); ++i) {
            const unsigned x = int(bodies[i].at.x), y = int(bodies[i].at.y);
            int& last = last_[blocks.index(x / block, y / block)];
            previous_[i] = last;
            last = i | -(last == unwatched);  // with no branch, since it could not be predicted
        }
    }

    // Every remaining body in a watched disc, and some outside it.
    template <class Visit>
    void near(Vector middle, double radius, Visit visit) const {
        blocks_near(middle, radius, [&](int place) {
            for (int k = last_[place]; k >= 0; k = previous_[k])
                if (bodies_[k].mass > 0) visit(bodies_[k]);
        });
    }

  private:
    static constexpr int block = 2, unwatched = -1, none = -2;

    template <class Visit>
    void blocks_near(Vector middle, double radius, Visit visit) const {
        const Vector among_blocks = middle * (1.0 / block) - Vector{0.5, 0.5};
        blocks_.around(among_blocks, radius / block + 0.71, [&](int place, Vector, double) { visit(place); });
    }

    Space blocks_;
    Bodies bodies_;
    std::vector<int> last_, previous_;  // the last body of each block, and the one before each body in its block
};

double at_most(double limit, double speed, int64_t& bound) {
    bound += speed > limit;
    return std::min(limit, speed);
}

}  // namespace

void Law::swallow(Bodies bodies, Bodies wells) {
    if (wells.empty()) return;
    const std::vector<Body> before(wells.begin(), wells.end());
    const double margin = side / 64.0;
    Neighbourhoods neighbourhoods(*this);
    for (const Body& well : before) neighbourhoods.watch(well.at, horizon(well.mass) + margin);
    neighbourhoods.file(bodies);

    for (size_t i = 0; i < wells.size(); ++i) {
        Body& well = wells[i];
        if (well.mass <= 0) continue;
        const Vector middle = before[i].at;
        const double inner = horizon(before[i].mass), outer = inner + margin;
        std::vector<Body*> bystanders;
        double their_mass = 0;
        neighbourhoods.near(middle, outer, [&](Body& body) {
            const double squared = offset(middle, body.at).squared();
            if (squared < inner * inner) join(well, body);
            else if (squared < outer * outer) bystanders.push_back(&body), their_mass += double(body.mass);
        });
        for (size_t j = i + 1; j < wells.size(); ++j)
            if (wells[j].mass > 0 && offset(middle, before[j].at).length() < outer + horizon(before[j].mass))
                join(well, wells[j]);

        const double gained = double(well.mass - before[i].mass);
        if (gained == 0 || bystanders.empty()) continue;
        const double speed = at_most(0.05 * light, 0.002 * light * gained / their_mass, caps.push);
        Vector given;
        for (Body* body : bystanders) {
            const Vector away = offset(middle, body->at), push = away * (speed / std::max(away.length(), 1e-12));
            body->velocity += push;
            given += push * double(body->mass);
        }
        well.velocity -= given * (1 / double(well.mass));
    }
}

int Law::nearest(Vector at, Bodies wells, bool by_pull) const {
    int found = -1;
    double least = INFINITY;
    for (int i = 0; i < int(wells.size()); ++i) {
        const double remoteness = offset(at, wells[i].at).squared() / (by_pull ? double(wells[i].mass) : 1);
        if (remoteness < least) found = i, least = remoteness;
    }
    return found;
}

void Law::inspiral(Bodies wells) {
    for (size_t i = 1; i < wells.size(); ++i) {
        Body &well = wells[i], &partner = wells[std::max(0, nearest(well.at, wells.first(i), true))];
        const Vector away = offset(partner.at, well.at), relative = well.velocity - partner.velocity;
        const double mass = double(well.mass) + double(partner.mass), distance = away.length();
        if (distance == 0 || distance >= side / 16.0 + 32 * horizon(mass)) continue;
        const double speed = at_most(light, std::sqrt(gravity * mass / std::max(distance, side / 8.0)), caps.orbit);
        const Vector outward = away * (1 / distance), round = outward.turned();
        const double way = round.x * relative.x + round.y * relative.y < 0 ? -1 : 1;
        const Vector change = ((round * (0.6 * way) - outward * 0.8) * speed - relative) * 0.02;
        well.velocity += change * (double(partner.mass) / mass);
        partner.velocity -= change * (double(well.mass) / mass);
    }
}

void Law::swirl(Bodies wells, Flow* flow, bool* inside) {
    std::memset(flow, 0, cells() * sizeof(Flow));
    std::fill_n(inside, cells(), false);
    const Law law = *this;  // a copy, which no store to the arrays can change, so it stays in registers
    int64_t capped_falls = 0, capped_orbits = 0;
    double fastest = 0;
    for (const Body& well : wells) {
        const double inner = horizon(well.mass), pull = std::sqrt(gravity * double(well.mass)), fading = 1 / reach();
        law.around(well.at, inner + reach(), [&](int cell, Vector away, double distance) {
            const double nearness = 1 / std::max(1.0, distance), circular = pull * std::sqrt(nearness);
            const double fall = at_most(law.light, std::sqrt(2.0) * circular, capped_falls);
            const double orbit = at_most(law.light, circular, capped_orbits);
            const double weight = nearness * std::min(1.0, 1 - (distance - inner) * fading);
            const Vector u = (away.turned() * orbit - away * fall) * weight;
            flow[cell].x += float(u.x), flow[cell].y += float(u.y);
            inside[cell] |= distance < inner;
        });
        fastest += 2 * pull;
    }
    caps.fall += capped_falls, caps.orbit += capped_orbits;
    for (int cell = 0; cell < cells() && fastest > light; ++cell)
        if (const Vector u{flow[cell].x, flow[cell].y}; u.squared() > light * light)
            flow[cell] = {float(u.x * light / u.length()), float(u.y * light / u.length())};
}

void Law::glow(Bodies clusters, float* glow) const {
    std::fill_n(glow, cells(), 0);
    for (const Body& cluster : clusters) {
        const double inner = horizon(cluster.mass);
        around(cluster.at, inner + reach(), [&](int cell, Vector, double distance) {
            const float beyond = float(std::max(0.0, distance - inner));
            glow[cell] = std::max(glow[cell], (1 - beyond / float(reach())) / std::sqrt(std::max(1.0f, beyond)));
        });
    }
}

}  // namespace hopfloom::pulse
