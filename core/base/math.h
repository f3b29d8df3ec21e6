#pragma once

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <numbers>

namespace milkink {

using glm::degrees, glm::radians;
using glm::dmat3, glm::dvec2, glm::dvec3, glm::ivec2, glm::mat3, glm::vec2, glm::vec3, glm::vec4;

constexpr double kPi = std::numbers::pi;
constexpr double kTurn = 2 * kPi;

template <class T>
constexpr T square(T x) {
  return x * x;
}

/// `i` modulo `n`, never negative.
constexpr int wrap(int i, int n) { return (i % n + n) % n; }

/// The same angle, from -pi to pi.
inline double wrap_angle(double angle) { return angle - kTurn * std::round(angle / kTurn); }

}  // namespace milkink
