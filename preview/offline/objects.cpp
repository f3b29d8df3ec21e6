// The only file that knows Embree. Spheres are met exactly, and a mesh that is repeated is instanced.

#include "preview/offline/objects.h"

#include <embree3/rtcore.h>

#include <map>

#include "core/base/parallel.h"
#include "preview/offline/box_tree.h"
#include "preview/offline/sampler.h"

namespace milkink {
namespace {

constexpr size_t kFewSpheres = 12;  // up to here, trying each is faster than a tree

struct Sphere {
  vec3 centre;
  float radius;
  int object;
};

float sphere_distance(const Sphere& sphere, const Ray& ray) {
  const vec3 to_centre = sphere.centre - ray.origin;
  const float middle = glm::dot(to_centre, ray.direction);
  const vec3 miss = to_centre - middle * ray.direction;
  const float half2 = square(sphere.radius) - glm::dot(miss, miss);
  if (half2 < 0) return kNoHit;
  const float half = std::sqrt(half2), t = middle > half ? middle - half : middle + half;
  return t > 0 ? t : kNoHit;
}

float sphere_distance(const void* spheres, unsigned index, const RTCRay& ray) {
  return sphere_distance(static_cast<const Sphere*>(spheres)[index],
                         {{ray.org_x, ray.org_y, ray.org_z}, {ray.dir_x, ray.dir_y, ray.dir_z}});
}

RTCGeometry sphere_geometry(RTCDevice device, std::vector<Sphere>& spheres) {
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, spheres.size());
  rtcSetGeometryUserData(geometry, spheres.data());
  const auto bounds = [](const RTCBoundsFunctionArguments* call) {
    const Sphere& sphere = static_cast<const Sphere*>(call->geometryUserPtr)[call->primID];
    const vec3 low = sphere.centre - sphere.radius, high = sphere.centre + sphere.radius;
    *call->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  };
  rtcSetGeometryBoundsFunction(geometry, bounds, nullptr);
  rtcSetGeometryIntersectFunction(geometry, [](const RTCIntersectFunctionNArguments* call) {
    auto& query = *reinterpret_cast<RTCRayHit*>(call->rayhit);
    const float t = sphere_distance(call->geometryUserPtr, call->primID, query.ray);
    if (t >= query.ray.tfar) return;
    query.ray.tfar = t;
    query.hit.primID = call->primID, query.hit.geomID = call->geomID, query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  });
  rtcSetGeometryOccludedFunction(geometry, [](const RTCOccludedFunctionNArguments* call) {
    auto& ray = *reinterpret_cast<RTCRay*>(call->ray);
    if (sphere_distance(call->geometryUserPtr, call->primID, ray) < ray.tfar) ray.tfar = -INFINITY;
  });
  return geometry;
}

void attach(RTCScene scene, RTCGeometry geometry, unsigned id) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, id);
  rtcReleaseGeometry(geometry);
}

RTCGeometry mesh_geometry(RTCDevice device, const Mesh& mesh, const mat3& linear = mat3(1), vec3 shift_mm = vec3(0)) {
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  void* points = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3),
                                         mesh.positions.size());
  if (points == nullptr) throw std::bad_alloc();
  std::transform(mesh.positions.begin(), mesh.positions.end(), static_cast<vec3*>(points),
                 [&](vec3 point) { return shift_mm + linear * point; });
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                             sizeof(glm::uvec3), mesh.triangles.size());
  return geometry;
}

/// No ray slips between its triangles.
RTCScene watertight_scene(RTCDevice device) {
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  return scene;
}

unsigned object_of(const RTCHit& hit) { return hit.instID[0] != RTC_INVALID_GEOMETRY_ID ? hit.instID[0] : hit.geomID; }

RTCRay embree_ray(const Ray& ray, float limit_mm) {
  return {ray.origin.x,
          ray.origin.y,
          ray.origin.z,
          0,
          ray.direction.x,
          ray.direction.y,
          ray.direction.z,
          0,
          limit_mm,
          ~0U,
          0,
          0};
}

/// Takes the outward normals, and turns them to the side that was hit.
void face_ray(const Ray& ray, float size_mm, Hit& hit) {
  hit.front = glm::dot(hit.face, ray.direction) < 0;
  if (!hit.front) hit.face = -hit.face;
  if (glm::dot(hit.normal, hit.face) < 0) hit.normal = -hit.normal;
  hit.clearance_mm = 4e-6F * (size_mm + glm::length(hit.point));
}

bool is_textured(const Surface& surface) { return surface.texture || surface.normal_map || surface.specular_map; }

}  // namespace

struct ObjectTracer::State {
  const std::vector<Object>& objects;
  std::vector<mat3> rotations;
  std::vector<Sphere> spheres;
  bool spheres_in_tree = false;
  /// Of what is in the tree.
  Bounds bounds;
  RTCDevice device = nullptr;
  RTCScene scene = nullptr;

  /// Most rays pass everything by, and this is several times as quick as Embree to say so.
  bool may_meet_tree(const Ray& ray, float limit_mm) const {
    return scene != nullptr && may_enter(bounds, ray.origin, 1.0F / ray.direction, limit_mm);
  }

  void describe_sphere(const Sphere& sphere, const Ray& ray, Hit& hit) const {
    hit.normal = hit.face = glm::normalize(ray.origin + hit.distance_mm * ray.direction - sphere.centre);
    hit.point = sphere.centre + sphere.radius * hit.normal;
    if (is_textured(objects[sphere.object].surface)) {
      const vec3 local = hit.normal * rotations[sphere.object];
      hit.uv = {turn_of(local), std::acos(std::clamp(local.y, -1.0F, 1.0F)) / kPiF};
      hit.along_u = glm::cross(rotations[sphere.object][1], hit.normal);
      hit.along_v = glm::cross(hit.along_u, hit.normal);
    }
    face_ray(ray, sphere.radius, hit);
  }

  void describe_triangle(const RTCHit& found, const Ray& ray, Hit& hit) const {
    const Object& object = objects[object_of(found)];
    const mat3& rotation = rotations[object_of(found)];
    const Mesh& mesh = *object.mesh;
    const glm::uvec3 corners = mesh.triangles[found.primID];
    const auto blend = [&](const auto& values) {
      return (1 - found.u - found.v) * values[corners.x] + found.u * values[corners.y] + found.v * values[corners.z];
    };
    hit.point = object.placement.position_mm + object.placement.scale * (rotation * blend(mesh.positions));
    hit.face = glm::normalize(vec3(found.Ng_x, found.Ng_y, found.Ng_z));
    if (found.instID[0] != RTC_INVALID_GEOMETRY_ID) hit.face = rotation * hit.face;
    hit.normal = glm::normalize(rotation * blend(mesh.normals) + 1e-6F * hit.face);
    if (is_textured(object.surface)) {
      hit.uv = blend(mesh.uvs);
      const vec3 e1 = mesh.positions[corners.y] - mesh.positions[corners.x],
                 e2 = mesh.positions[corners.z] - mesh.positions[corners.x];
      const vec2 t1 = mesh.uvs[corners.y] - mesh.uvs[corners.x], t2 = mesh.uvs[corners.z] - mesh.uvs[corners.x];
      const float sign = glm::sign(t1.x * t2.y - t1.y * t2.x);
      hit.along_u = rotation * (sign * (t2.y * e1 - t1.y * e2));
      hit.along_v = rotation * (sign * (t1.x * e2 - t2.x * e1));
    }
    face_ray(ray, object.placement.scale * glm::distance(mesh.low, mesh.high), hit);
  }
};

ObjectTracer::ObjectTracer(const std::vector<Object>& objects) : state_(new State{objects}) {
  State& s = *state_;
  for (const Object& object : objects) {
    if (object.shape == Shape::kSphere) {
      s.spheres.push_back({object.placement.position_mm, object.placement.scale * object.size_mm.x / 2,
                           static_cast<int>(s.rotations.size())});
    }
    s.rotations.push_back(rotation_of(object.placement));
  }
  s.spheres_in_tree = s.spheres.size() > kFewSpheres;
  if (s.spheres.size() == objects.size() && !s.spheres_in_tree) return;
  for (const Object& object : objects) {
    if (object.shape != Shape::kSphere || s.spheres_in_tree) s.bounds.add(bounds_of(object));
  }
  const float margin_mm = 1e-3F * s.bounds.radius();
  s.bounds = {s.bounds.low - margin_mm, s.bounds.high + margin_mm};

  s.device = rtcNewDevice(fmt::format("threads={}", thread_count()).c_str());
  if (s.device == nullptr) throw Error("Embree cannot start on this processor, so meshes cannot be rendered.");
  s.scene = watertight_scene(s.device);
  std::map<const Mesh*, int> uses;
  for (const Object& object : objects) ++uses[object.mesh.get()];
  std::map<const Mesh*, RTCScene> meshes;
  for (unsigned i = 0; i < objects.size(); ++i) {
    if (objects[i].shape == Shape::kSphere) continue;
    const mat3 linear = s.rotations[i] * objects[i].placement.scale;
    if (uses[objects[i].mesh.get()] == 1) {
      attach(s.scene, mesh_geometry(s.device, *objects[i].mesh, linear, objects[i].placement.position_mm), i);
      continue;
    }
    RTCScene& mesh = meshes[objects[i].mesh.get()];
    if (mesh == nullptr) {
      mesh = watertight_scene(s.device);
      attach(mesh, mesh_geometry(s.device, *objects[i].mesh), 0);
      rtcCommitScene(mesh);
    }
    const std::array<vec3, 4> columns = {linear[0], linear[1], linear[2], objects[i].placement.position_mm};
    RTCGeometry instance = rtcNewGeometry(s.device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, mesh);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
    attach(s.scene, instance, i);
  }
  if (s.spheres_in_tree) attach(s.scene, sphere_geometry(s.device, s.spheres), objects.size());
  rtcCommitScene(s.scene);
  for (const auto& entry : meshes) rtcReleaseScene(entry.second);
  if (rtcGetDeviceError(s.device) != RTC_ERROR_NONE) throw std::bad_alloc();
}

ObjectTracer::~ObjectTracer() {
  if (state_->scene != nullptr) rtcReleaseScene(state_->scene);
  if (state_->device != nullptr) rtcReleaseDevice(state_->device);
}

void ObjectTracer::intersect(const Ray& ray, int first_thing, Hit& hit) const {
  const State& s = *state_;
  const Sphere* nearest = nullptr;
  if (!s.spheres_in_tree) {
    for (const Sphere& sphere : s.spheres) {
      const float t = sphere_distance(sphere, ray);
      if (t < hit.distance_mm) hit.distance_mm = t, nearest = &sphere;
    }
  }
  if (s.may_meet_tree(ray, hit.distance_mm)) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit query{embree_ray(ray, hit.distance_mm), {}};
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(s.scene, &context, &query);
    hit.distance_mm = query.ray.tfar;
    if (object_of(query.hit) < s.objects.size()) {
      hit.thing = first_thing + static_cast<int>(object_of(query.hit)), hit.part = 0;
      return s.describe_triangle(query.hit, ray, hit);
    }
    if (query.hit.geomID != RTC_INVALID_GEOMETRY_ID) nearest = &s.spheres[query.hit.primID];
  }
  if (nearest == nullptr) return;
  hit.thing = first_thing + nearest->object, hit.part = 0;
  s.describe_sphere(*nearest, ray, hit);
}

bool ObjectTracer::blocks(const Ray& ray, float limit_mm) const {
  const State& s = *state_;
  const auto in_the_way = [&](const Sphere& sphere) { return sphere_distance(sphere, ray) < limit_mm; };
  if (!s.spheres_in_tree && std::any_of(s.spheres.begin(), s.spheres.end(), in_the_way)) return true;
  if (!s.may_meet_tree(ray, limit_mm)) return false;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRay query = embree_ray(ray, limit_mm);
  rtcOccluded1(s.scene, &context, &query);
  return query.tfar < 0;
}

}  // namespace milkink
