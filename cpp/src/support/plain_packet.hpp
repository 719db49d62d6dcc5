#pragma once

// What `Lanes` needs of Eigen's packets, in plain C++ and under Eigen's names, for targets without
// vectors of doubles. A packet has two lanes, since some filters run one in each direction.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>

namespace planish::detail::packet {

using Pair = std::array<double, 2>;

template <class Scalar>
struct packet_traits {
  using type = Pair;
  static constexpr int size = 2;
};

template <class Packet, int Count>
struct PacketBlock {
  std::array<Packet, Count> packet;
};

template <class Operation>
Pair by_lane(Pair a, Pair b, Operation operation) {
  return {operation(a[0], b[0]), operation(a[1], b[1])};
}

template <class Operation>
Pair by_bits(Pair a, Pair b, Operation operation) {
  return by_lane(a, b, [&](double x, double y) {
    return std::bit_cast<double>(
        operation(std::bit_cast<std::uint64_t>(x), std::bit_cast<std::uint64_t>(y)));
  });
}

template <class Comparison>
Pair mask_of(Pair a, Pair b, Comparison holds) {
  return by_lane(
      a, b, [&](double x, double y) { return std::bit_cast<double>(-std::int64_t{holds(x, y)}); });
}

template <class Packet>
Pair pset1(double value) {
  return {value, value};
}
template <class Packet>
Pair plset(double first) {
  return {first, first + 1};
}
template <class Packet>
Pair ploadu(const double* from) {
  return {from[0], from[1]};
}
inline void pstoreu(double* to, Pair a) { std::ranges::copy(a, to); }
inline void prefetch(const double* /*address*/) {}
inline void ptranspose(PacketBlock<Pair, 2>& block) {
  std::swap(block.packet[0][1], block.packet[1][0]);
}

inline Pair padd(Pair a, Pair b) { return by_lane(a, b, std::plus()); }
inline Pair psub(Pair a, Pair b) { return by_lane(a, b, std::minus()); }
inline Pair pmul(Pair a, Pair b) { return by_lane(a, b, std::multiplies()); }
inline Pair pdiv(Pair a, Pair b) { return by_lane(a, b, std::divides()); }
inline Pair pmin(Pair a, Pair b) { return {std::min(a[0], b[0]), std::min(a[1], b[1])}; }
inline Pair pmax(Pair a, Pair b) { return {std::max(a[0], b[0]), std::max(a[1], b[1])}; }
inline Pair pnegate(Pair a) { return {-a[0], -a[1]}; }
inline Pair plog(Pair a) { return {std::log(a[0]), std::log(a[1])}; }
inline Pair pfloor(Pair a) { return {std::floor(a[0]), std::floor(a[1])}; }
inline Pair pabs(Pair a) { return {std::abs(a[0]), std::abs(a[1])}; }
inline Pair psqrt(Pair a) { return {std::sqrt(a[0]), std::sqrt(a[1])}; }
inline double predux(Pair a) { return a[0] + a[1]; }
inline double predux_max(Pair a) { return std::max(a[0], a[1]); }

inline Pair pcmp_lt(Pair a, Pair b) { return mask_of(a, b, std::less()); }
inline Pair pcmp_le(Pair a, Pair b) { return mask_of(a, b, std::less_equal()); }
inline Pair pcmp_eq(Pair a, Pair b) { return mask_of(a, b, std::equal_to()); }
inline Pair ptrue(Pair /*a*/) { return pcmp_eq({}, {}); }
inline Pair pand(Pair a, Pair b) { return by_bits(a, b, std::bit_and()); }
inline Pair por(Pair a, Pair b) { return by_bits(a, b, std::bit_or()); }
inline Pair pxor(Pair a, Pair b) { return by_bits(a, b, std::bit_xor()); }
inline Pair pselect(Pair mask, Pair yes, Pair no) { return pxor(no, pand(mask, pxor(yes, no))); }

}  // namespace planish::detail::packet
