// A ring is one disc less another, and a disc is a run of cells in each row. Only the two ends of a run are marked,
// and one running sum turns the marks into depths. So a source costs as much as its rings are long, not their area.
#include "pulse/rings.hpp"

#include <array>
#include <iterator>
#include <memory>

#include "pulse/space.hpp"

namespace hopfloom::pulse {
namespace {

constexpr int unit = 256, unit_bits = 8;                 // lengths are whole numbers of 1/256 cell
constexpr int sources_per_sheet = 256, most_sheets = 8;  // a thread has a sheet of marks, which it must repay

int wrapped_units(double position, int side) {
    const int64_t span = side * unit;
    return int((int64_t(std::floor(position * unit + 0.5)) % span + span) % span);
}

struct Band {
    int inner, outer;  // both included
    bool operator==(const Band&) const = default;
};

// All that the shape of a source's marks depends on, but for a shift along x or by whole rows.
struct Shape {
    int height = 0;           // above the row below it
    std::vector<Band> bands;  // from the inside out; rings that overlap are united, since a cell is covered only once

    void take(const Rings& rings, const Source& source, double time) {
        height = wrapped_units(source.y, rings.rows) % unit;
        bands.clear();
        const double age = time - source.born, newest = std::floor(age / rings.period);
        for (int k = 0; k < rings.max_rings && k <= newest; ++k) {
            const double radius = (age - (newest - k) * rings.period) * rings.speed;
            if (radius > std::max(rings.columns, rings.rows) / 2.0) break;
            if (radius < 2) continue;
            const Band band{int(std::max(0.0, radius - rings.eps) * unit + 0.5),
                            int((radius + rings.eps) * unit + 0.5)};
            if (!bands.empty() && band.inner <= bands.back().outer) bands.back().outer = band.outer;
            else bands.push_back(band);
        }
    }

    // Equal shapes have equal keys, and others seldom do.
    uint32_t key() const { return (bands.empty() ? 0 : uint32_t(bands.back().outer)) << unit_bits | height; }
    bool operator==(const Shape&) const = default;
};

// The field with a margin all round, so that no mark needs wrapping.
class Sheet {
  public:
    explicit Sheet(const Rings& rings)
        : rings_(rings),
          left_(margin(rings.columns)),
          bottom_(margin(rings.rows)),
          width_(rings.columns + 2 * left_ + 1),
          marks_(width_ * (rings.rows + 2 * bottom_)),
          halves_(rings.rows) {}

    // Sources of one shape are marked in a row, and share its square roots.
    void mark(std::span<const Source> sources, double time) {
        Shape shape, traced;
        std::vector<uint64_t> order;
        for (const Source& source : sources) {
            shape.take(rings_, source, time);
            order.push_back(uint64_t{shape.key()} << 32 | order.size());
        }
        std::sort(order.begin(), order.end());
        for (const uint64_t entry : order) {
            const Source& source = sources[uint32_t(entry)];
            shape.take(rings_, source, time);
            if (shape != traced) trace(traced = shape);
            const int64_t row = wrapped_units(source.y, rings_.rows) / unit,
                          x = wrapped_units(source.x, rings_.columns);
            int32_t* const origin = marks_.data() + (row + bottom_) * width_ + left_;
            for (const auto [rise, fall] : std::span(steps_).first(used_))
                ++origin[(x + rise) >> unit_bits], --origin[(x + fall) >> unit_bits];
        }
    }

    void add_to(int32_t* depths) const {
        const int columns = rings_.columns, rows = rings_.rows, width = int(width_);
        for (int y = -bottom_; y < rows + bottom_; ++y) {
            const int32_t* from = marks_.data() + (y + bottom_) * width_;
            int32_t* const to = depths + size_t((y + 2 * rows) % rows) * columns;
            for (int k = 0, x = (2 * columns - left_) % columns, depth = 0; k < width; x = 0)
                for (const int stop = std::min(width, k + columns - x); k < stop;) to[x++] += depth += from[k++];
        }
    }

  private:
    int margin(int side) const {
        return int(std::min(rings_.max_rings * rings_.period * rings_.speed + rings_.eps + 1, side / 2.0)) + 2;
    }

    void trace(const Shape& shape) {
        used_ = 0;
        for (const auto [inner, outer] : shape.bands) {
            disc(shape.height, outer, double(outer) * outer, true);
            if (inner > 0) disc(shape.height, inner - 1, double(inner) * inner - 1, false);
        }
    }

    // The cells within a squared distance, of which `reach` is the whole root. Each is taken at its shortest offset.
    void disc(int height, int reach, double squared, bool adding) {
        const int across = rings_.columns * unit / 2, along = rings_.rows * unit / 2;
        const int low = (height - std::min(reach, along) + unit - 1) >> unit_bits;
        const int high = (height + std::min(reach, along - 1)) >> unit_bits;
        const int count = std::max(0, high - low + 1);
        if (steps_.size() < used_ + count) steps_.resize(used_ + count);
        auto* const __restrict steps = steps_.data() + used_;
        int* const __restrict halves = halves_.data();
        for (int k = 0; k < count; ++k) {  // exact, since the squares are far below 2^52
            const double up = (low + k) * unit - height;
            halves[k] = int(std::sqrt(squared - up * up));
        }
        for (int64_t k = 0, row = low * width_ * unit, stride = width_ * unit; k < count; ++k, row += stride) {
            steps[k][!adding] = row - std::min(halves[k], across) + unit - 1;
            steps[k][adding] = row + std::min(halves[k], across - 1) + unit;
        }
        used_ += count;
    }

    const Rings& rings_;
    int left_, bottom_;
    int64_t width_;
    std::vector<int32_t> marks_;
    std::vector<std::array<int64_t, 2>> steps_;  // where the depth rises and falls, in units from the source
    size_t used_ = 0;
    std::vector<int> halves_;  // the half width of a disc in each row
};

}  // namespace

void Rings::depths(std::span<const Source> sources, double time, int threads, int32_t* out) const {
    const size_t count = sources.size();
    const size_t parts = std::clamp<size_t>(count / sources_per_sheet, 1, std::min(threads, most_sheets));
    std::vector<Sheet> sheets;
    for (size_t part = 0; part < parts; ++part) sheets.emplace_back(*this);
    run_parallel(int(parts), [&](size_t part) {
        sheets[part].mark(sources.first(count * (part + 1) / parts).subspan(count * part / parts), time);
    });
    std::fill_n(out, size_t(columns) * rows, 0);
    for (const Sheet& sheet : sheets) sheet.add_to(out);
}

std::vector<Sighting> Rings::remember(std::span<const Sighting> seen, const int32_t* depths, double time, double beat,
                                      double earlier_beat) const {
    const int cells = columns * rows;
    const auto meetings = std::make_unique_for_overwrite<int[]>(cells);
    size_t count = 0;
    for (int cell = 0; cell < cells; ++cell) meetings[count] = cell, count += depths[cell] >= 2;

    std::vector<Sighting> now;
    now.reserve(seen.size() + count);
    auto next = seen.begin();
    const auto is_recent = [&](const Sighting& sighting) { return time - sighting.time < 4 * period; };
    for (const int cell : std::span(meetings.get(), count)) {
        for (; next != seen.end() && next->cell < cell; ++next)
            if (is_recent(*next)) now.push_back(*next);
        const Sighting* known = next != seen.end() && next->cell == cell ? &*next++ : nullptr;
        const int64_t beats = known && is_recent(*known) ? known->beats + (known->beat != beat) : earlier_beat != beat;
        now.push_back({time, beat, cell, depths[cell], beats});
    }
    std::copy_if(next, seen.end(), std::back_inserter(now), is_recent);
    return now;
}

}  // namespace hopfloom::pulse
