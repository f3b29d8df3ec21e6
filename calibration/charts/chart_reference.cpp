// X-Rite's published CIELAB values (D50) of the ColorChecker's 24 patches.

#include "calibration/charts/colour.h"

namespace milkink {
namespace {

using LabTable = float[kChartPatches][3];

constexpr LabTable kSinceNovember2014 = {
    {37.54, 14.37, 14.92},  {64.66, 19.27, 17.50},   {49.32, -3.82, -22.54}, {43.46, -12.74, 22.72},
    {54.94, 9.61, -24.79},  {70.48, -32.26, -0.37},  {62.73, 35.83, 56.50},  {39.43, 10.75, -45.17},
    {50.57, 48.64, 16.67},  {30.10, 22.54, -20.87},  {71.77, -24.13, 58.19}, {71.51, 18.24, 67.37},
    {28.37, 15.42, -49.80}, {54.38, -39.72, 32.27},  {42.43, 51.05, 28.62},  {81.80, 2.67, 80.41},
    {50.63, 51.28, -14.12}, {49.57, -29.71, -28.32}, {95.19, -1.03, 2.93},   {81.29, -0.57, 0.44},
    {66.89, -0.75, -0.06},  {50.76, -0.13, 0.14},    {35.63, -0.46, -0.48},  {20.64, 0.07, -0.46}};

constexpr LabTable kEarlier = {
    {37.986, 13.555, 14.059},  {65.711, 18.130, 17.810},   {49.927, -4.880, -21.925}, {43.139, -13.095, 21.905},
    {55.112, 8.844, -25.399},  {70.719, -33.397, -0.199},  {62.661, 36.067, 57.096},  {40.020, 10.410, -45.964},
    {51.124, 48.239, 16.248},  {30.325, 22.976, -21.587},  {72.532, -23.709, 57.255}, {71.941, 19.363, 67.857},
    {28.778, 14.179, -50.297}, {55.261, -38.342, 31.370},  {42.101, 53.378, 28.190},  {81.733, 4.039, 79.819},
    {51.935, 49.986, -14.574}, {51.038, -28.631, -28.638}, {96.539, -0.425, 1.186},   {81.257, -0.638, -0.335},
    {66.766, -0.734, -0.504},  {50.867, -0.153, -0.270},   {35.656, -0.421, -1.231},  {20.461, -0.079, -0.973}};

vec3 linear_from_lab_d50(vec3 lab) {
  // Every patch is light enough to lie on CIELAB's cube-root branch.
  const vec3 root = (lab.x + 16) / 116 + vec3(lab.y / 500, 0, -lab.z / 200);
  // With Bradford's adaptation from D50 to sRGB's white.
  const mat3 rgb_from_xyz(3.1338561, -0.9787684, 0.0719453, -1.6168667, 1.9161415, -0.2289914, -0.4906146, 0.0334540,
                          1.4052427);
  return rgb_from_xyz * (vec3(0.96422, 1, 0.82521) * root * root * root);
}

}  // namespace

ChartColours chart_reference(bool old_pigments) {
  const LabTable& table = old_pigments ? kEarlier : kSinceNovember2014;
  ChartColours colours;
  for (int i = 0; i < kChartPatches; ++i) colours[i] = linear_from_lab_d50({table[i][0], table[i][1], table[i][2]});
  return colours;
}

}  // namespace milkink
