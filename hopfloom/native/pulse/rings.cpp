// A ring is one disc less another, and a disc is a run of cells in each row. Only the two ends of a run are marked,
// and one running sum turns the marks into depths. So a source costs as much as its rings are long, not their area.
#include "pulse/rings.hpp"

#include "pulse/space.hpp"

namespace hopfloom::pulse {
namespace {

constexpr int unit = 256, unit_bits = 8;  // lengths are whole numbers of 1/256 cell
constexpr int sources_per_thread = 256;   // fewer would not repay a second sheet of marks

int64_t units(double length) { return int64_t(std::floor(length * unit + 0.5)); }

struct Band {
    int inner, outer;  // both included
};

// From the inside out. Rings that overlap are united, since a source covers a cell only once.
void bands_of(const Rings& rings, double age, std::vector<Band>& bands) {
    bands.clear();
    const double newest = std::floor(age / rings.period);
    for (int k = 0; k < rings.max_rings && k <= newest; ++k) {
        const double radius = (age - (newest - k) * rings.period) * rings.speed;
        if (!(radius <= std::max(rings.columns, rings.rows) / 2.0)) break;
        if (radius < 2) continue;
        const Band band{int(units(std::max(0.0, radius - rings.eps))), int(units(radius + rings.eps))};
        if (!bands.empty() && band.inner <= bands.back().outer) bands.back().outer = band.outer;
        else bands.push_back(band);
    }
}

// One axis of a source: its place, and the cells that are nearer to it than to any of its images.
struct Axis {
    Axis(double position, int side)
        : at(int((units(position) % (side * unit) + side * unit) % (side * unit))),
          first((at - side * unit / 2 + unit - 1) >> unit_bits),
          last(first + side - 1) {}
    int from(int reach) const { return std::max(first, (at - reach + unit - 1) >> unit_bits); }
    int to(int reach) const { return std::min(last, (at + reach) >> unit_bits); }
    int at, first, last;
};

// The field with a margin all round, so that no mark needs wrapping.
class Marks {
  public:
    Marks(const Rings& rings, double reach)
        : columns_(rings.columns),
          rows_(rings.rows),
          left_(int(std::min(reach, columns_ / 2.0)) + 2),
          bottom_(int(std::min(reach, rows_ / 2.0)) + 2),
          width_(columns_ + 2 * left_ + 1),
          marks_(size_t(width_) * (rows_ + 2 * bottom_)),
          halves_(rows_) {}

    // Adds `sign` to the cells whose squared distance is at most `squared`, which `reach` is the whole root of.
    void disc(Axis x, Axis y, int reach, double squared, int sign) {
        const int low = y.from(reach), count = y.to(reach) - low + 1, start = low * unit - y.at;
        int* __restrict halves = halves_.data();
        for (int k = 0; k < count; ++k) {  // exact, since the squares are far below 2^52
            const double up = start + k * unit;
            halves[k] = int(std::sqrt(squared - up * up));
        }
        int32_t* __restrict row = marks_.data() + size_t(low + bottom_) * width_ + left_;
        const size_t width = width_;
        for (int k = 0; k < count; ++k, row += width) row[x.from(halves[k])] += sign, row[x.to(halves[k]) + 1] -= sign;
    }

    void add_to(int32_t* depths) {
        for (int y = -bottom_; y < rows_ + bottom_; ++y) {
            const int32_t* from = marks_.data() + size_t(y + bottom_) * width_;
            int32_t* const to = depths + size_t((y + 2 * rows_) % rows_) * columns_;
            for (int k = 0, x = (2 * columns_ - left_) % columns_, depth = 0; k < width_; x = 0)
                for (const int stop = std::min(width_, k + columns_ - x); k < stop;) to[x++] += depth += from[k++];
        }
    }

  private:
    int columns_, rows_, left_, bottom_, width_;
    std::vector<int32_t> marks_;
    std::vector<int> halves_;
};

}  // namespace

void Rings::depths(std::span<const Source> sources, double time, int threads, int32_t* out) const {
    const double reach = max_rings * period * speed + eps + 1;
    const size_t parts = std::clamp<size_t>(sources.size() / sources_per_thread, 1, std::min(threads, 8));
    std::vector<Marks> sheets;
    for (size_t part = 0; part < parts; ++part) sheets.emplace_back(*this, reach);
    run_parallel(int(parts), [&](size_t part) {
        std::vector<Band> bands;
        for (size_t i = sources.size() * part / parts; i < sources.size() * (part + 1) / parts; ++i) {
            const Axis x(sources[i].x, columns), y(sources[i].y, rows);
            bands_of(*this, time - sources[i].born, bands);
            for (const auto [inner, outer] : bands) {
                sheets[part].disc(x, y, outer, double(outer) * outer, 1);
                if (inner > 0) sheets[part].disc(x, y, inner - 1, double(inner) * inner - 1, -1);
            }
        }
    });
    std::fill_n(out, size_t(columns) * rows, 0);
    for (Marks& sheet : sheets) sheet.add_to(out);
}

std::vector<Sighting> Rings::remember(std::span<const Sighting> seen, const int32_t* depths, double time, double beat,
                                      double earlier_beat) const {
    std::vector<Sighting> now;
    now.reserve(2 * seen.size());
    auto next = seen.begin();
    for (int cell = 0; cell < columns * rows; ++cell) {
        const Sighting* known = next != seen.end() && next->cell == cell ? &*next++ : nullptr;
        if (known && time - known->time >= 4 * period) known = nullptr;
        if (depths[cell] >= 2) {
            const int64_t beats = known ? known->beats + (known->beat != beat) : earlier_beat != beat;
            now.push_back({time, beat, cell, depths[cell], beats});
        } else if (known) {
            now.push_back(*known);
        }
    }
    return now;
}

}  // namespace hopfloom::pulse
