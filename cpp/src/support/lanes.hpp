#pragma once

#include <algorithm>
#include <array>

#include "planish/types.hpp"

#ifdef __GNUC__
#define PLANISH_UNROLL _Pragma("GCC unroll 32")
#define PLANISH_INLINE [[gnu::always_inline]] inline
#else
#define PLANISH_UNROLL
#define PLANISH_INLINE __forceinline
#endif

#if defined(EIGEN_VECTORIZE) && !EIGEN_ARCH_ARM
namespace planish::detail {
/// The only use of Eigen's internals, and the reason why the build caps its version.
namespace packet = Eigen::internal;
}  // namespace planish::detail
#else
#include "support/plain_packet.hpp"
#endif

namespace planish::detail {

/// One vector register of doubles, whatever the instruction set.
///
/// It wraps Eigen's packets because Eigen 3.4 does not vectorise comparisons or `select` on arrays.
/// Comparisons give masks: all bits set in the lanes where they hold.
struct Lanes {
  using Packet = packet::packet_traits<double>::type;
  static constexpr int kCount = packet::packet_traits<double>::size;

  Packet v;

  Lanes() = default;
  PLANISH_INLINE Lanes(double value) : v(packet::pset1<Packet>(value)) {}

  PLANISH_INLINE static Lanes wrap(Packet value) {
    Lanes lanes;
    lanes.v = value;
    return lanes;
  }
  PLANISH_INLINE static Lanes load(const double* from) {
    return wrap(packet::ploadu<Packet>(from));
  }
  /// Reads at most `available` values and puts `fill` in the other lanes.
  PLANISH_INLINE static Lanes load(const double* from, Index available, double fill) {
    if (available >= kCount) return load(from);
    return generate([&](int lane) { return lane < available ? from[lane] : fill; });
  }
  template <class Function>
  PLANISH_INLINE static Lanes generate(Function value_of_lane) {
    std::array<double, kCount> values;
    PLANISH_UNROLL
    for (int lane = 0; lane < kCount; ++lane) values[lane] = value_of_lane(lane);
    return load(values.data());
  }
  /// first, first + 1, ...
  PLANISH_INLINE static Lanes ramp(double first) { return wrap(packet::plset<Packet>(first)); }

  PLANISH_INLINE void store(double* to) const { packet::pstoreu(to, v); }
  /// Writes at most `room` values.
  PLANISH_INLINE void store(double* to, Index room) const {
    if (room >= kCount) return store(to);
    for (int lane = 0; lane < room; ++lane) to[lane] = (*this)[lane];
  }
  PLANISH_INLINE double operator[](int lane) const {
    std::array<double, kCount> values;
    store(values.data());
    return values[lane];
  }
};

inline constexpr int kLanes = Lanes::kCount;

constexpr int whole_lanes(int count) { return (count + kLanes - 1) / kLanes * kLanes; }

PLANISH_INLINE Lanes operator+(Lanes a, Lanes b) { return Lanes::wrap(packet::padd(a.v, b.v)); }
PLANISH_INLINE Lanes operator-(Lanes a, Lanes b) { return Lanes::wrap(packet::psub(a.v, b.v)); }
PLANISH_INLINE Lanes operator*(Lanes a, Lanes b) { return Lanes::wrap(packet::pmul(a.v, b.v)); }
PLANISH_INLINE Lanes operator/(Lanes a, Lanes b) { return Lanes::wrap(packet::pdiv(a.v, b.v)); }
PLANISH_INLINE Lanes operator-(Lanes a) { return Lanes::wrap(packet::pnegate(a.v)); }
PLANISH_INLINE Lanes& operator+=(Lanes& a, Lanes b) { return a = a + b; }
PLANISH_INLINE Lanes& operator-=(Lanes& a, Lanes b) { return a = a - b; }
PLANISH_INLINE Lanes& operator*=(Lanes& a, Lanes b) { return a = a * b; }
PLANISH_INLINE Lanes operator<(Lanes a, Lanes b) { return Lanes::wrap(packet::pcmp_lt(a.v, b.v)); }
PLANISH_INLINE Lanes operator<=(Lanes a, Lanes b) { return Lanes::wrap(packet::pcmp_le(a.v, b.v)); }
PLANISH_INLINE Lanes operator>(Lanes a, Lanes b) { return b < a; }
PLANISH_INLINE Lanes operator>=(Lanes a, Lanes b) { return b <= a; }
PLANISH_INLINE Lanes equal(Lanes a, Lanes b) { return Lanes::wrap(packet::pcmp_eq(a.v, b.v)); }
/// With a mask on one side: the other side where it holds and zero elsewhere, even over a NaN.
PLANISH_INLINE Lanes operator&(Lanes a, Lanes b) { return Lanes::wrap(packet::pand(a.v, b.v)); }
PLANISH_INLINE Lanes operator|(Lanes a, Lanes b) { return Lanes::wrap(packet::por(a.v, b.v)); }
PLANISH_INLINE Lanes all_true() { return Lanes::wrap(packet::ptrue(Lanes(0).v)); }
PLANISH_INLINE Lanes operator!(Lanes mask) {
  return Lanes::wrap(packet::pxor(mask.v, all_true().v));
}
PLANISH_INLINE Lanes select(Lanes mask, Lanes yes, Lanes no) {
  return Lanes::wrap(packet::pselect(mask.v, yes.v, no.v));
}
PLANISH_INLINE double select(bool holds, double yes, double no) { return holds ? yes : no; }
PLANISH_INLINE Lanes log(Lanes a) { return Lanes::wrap(packet::plog(a.v)); }
PLANISH_INLINE Lanes floor(Lanes a) { return Lanes::wrap(packet::pfloor(a.v)); }
PLANISH_INLINE Lanes abs(Lanes a) { return Lanes::wrap(packet::pabs(a.v)); }
PLANISH_INLINE Lanes min(Lanes a, Lanes b) { return Lanes::wrap(packet::pmin(a.v, b.v)); }
PLANISH_INLINE Lanes max(Lanes a, Lanes b) { return Lanes::wrap(packet::pmax(a.v, b.v)); }
PLANISH_INLINE Lanes sqrt(Lanes a) { return Lanes::wrap(packet::psqrt(a.v)); }
PLANISH_INLINE double sum(Lanes a) { return packet::predux(a.v); }
PLANISH_INLINE double largest(Lanes a) { return packet::predux_max(a.v); }
PLANISH_INLINE void prefetch(const double* address) { packet::prefetch(address); }
PLANISH_INLINE bool any(Lanes mask) { return sum(mask & 1.0) > 0; }

template <class T>
PLANISH_INLINE T square(T value) {
  return value * value;
}

/// Transposes the `kLanes` vectors at `rows` in place.
PLANISH_INLINE void transpose(Lanes* rows) {
  packet::PacketBlock<Lanes::Packet, kLanes> block;
  PLANISH_UNROLL
  for (int i = 0; i < kLanes; ++i) block.packet[i] = rows[i].v;
  packet::ptranspose(block);
  PLANISH_UNROLL
  for (int i = 0; i < kLanes; ++i) rows[i].v = block.packet[i];
}

/// out[k] gets element k of each record, one record a lane. `count` is a multiple of `kLanes`.
PLANISH_INLINE void load_records(const std::array<const double*, kLanes>& records, int count,
                                 Lanes* out) {
  PLANISH_UNROLL
  for (int k = 0; k < count; k += kLanes) {
    PLANISH_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) out[k + lane] = Lanes::load(records[lane] + k);
    transpose(out + k);
  }
}

}  // namespace planish::detail
