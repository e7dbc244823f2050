// Zeroed memory that costs nothing until it is used.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <new>

namespace hopfloom {

// For a large new block that is about to be filled, which then takes far fewer page faults.
inline void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t slack = uintptr_t(block) % size_t(getpagesize());
    if (bytes >= 4 << 20) madvise(static_cast<char*>(block) - slack, bytes + slack, MADV_HUGEPAGE);
#endif
}

// Not calloc, which clears a block that it has used before, and so touches every page of it.
class ZeroPages {
  public:
    explicit ZeroPages(size_t bytes) : pages_(nullptr, Unmap{bytes}) {
        void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) throw std::bad_alloc();
        pages_.reset(static_cast<uint8_t*>(pages));
    }

    uint8_t* data() const { return pages_.get(); }

    // Asks at once for pages that will soon be used, which is several times quicker than a fault for each.
    void prepare([[maybe_unused]] size_t start, [[maybe_unused]] size_t bytes) const {
#ifdef MADV_POPULATE_WRITE
        const size_t slack = start % size_t(getpagesize());
        madvise(data() + start - slack, bytes + slack, MADV_POPULATE_WRITE);
#endif
    }

  private:
    struct Unmap {
        size_t bytes;
        void operator()(uint8_t* pages) const { munmap(pages, bytes); }
    };
    std::unique_ptr<uint8_t, Unmap> pages_;
};

}  // namespace hopfloom
