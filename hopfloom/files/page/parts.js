// Turns the parts of a frame, which parts.py makes from shapes, into three.js objects.

const MOST_VERTICES = 1e6; // beyond this, tubes get fewer sides
const [SLABS, STEPS] = [16, 8]; // fog is drawn in slabs, so that a solid hides those behind it
const GAP = 0.4; // the gap round a tube, in its radii
const LINEAR = Float32Array.from({ length: 256 }, (_, i) => new THREE.Color(i << 16).r); // from sRGB bytes
const ground = new THREE.Color(data.background);

// Light that adds up on a dark background, and tints a bright one.
function glowing(vertex, light, uniforms = {}) {
  return new THREE.ShaderMaterial({
    vertexShader: vertex,
    fragmentShader: `${light}
      void main() {
        vec3 c = light();
        gl_FragColor = vec4(c * ${(1 - 0.5 * data.paleness).toFixed(2)}, max(c.r, max(c.g, c.b)));
      }`,
    uniforms,
    vertexColors: true,
    transparent: true,
    premultipliedAlpha: true,
    depthWrite: false,
  });
}

const pictureHeight = { value: 1 }; // in pixels
const materials = {
  solid: new THREE.MeshPhysicalMaterial({ vertexColors: true, roughness: 0.4, clearcoat: 0.7, clearcoatRoughness: 0.3 }),
  // The far side of a thicker tube, in the background's colour, hides a little of whatever passes behind the tube.
  gap: new THREE.MeshBasicMaterial({ color: ground, side: THREE.BackSide }),
  lines: glowing(
    "varying vec3 tint; void main() { tint = color; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }",
    "varying vec3 tint; vec3 light() { return tint; }",
  ),
  spots: glowing(
    `attribute float radius; uniform float pictureHeight; varying vec3 tint;
    void main() {
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
      float pixels = 2.0 * radius * projectionMatrix[1][1] * pictureHeight / gl_Position.w;
      gl_PointSize = max(pixels, 3.0);
      tint = color * pixels * pixels / (gl_PointSize * gl_PointSize);
    }`,
    `varying vec3 tint;
    vec3 light() { return tint * max(0.0, exp(-14.0 * dot(gl_PointCoord - 0.5, gl_PointCoord - 0.5)) - 0.03); }`,
    { pictureHeight },
  ),
  // Each slab is a square that faces the camera, and gathers the light between itself and the next one.
  fog: glowing(
    `uniform vec3 low, high; varying vec3 place, stride;
    void main() {
      float radius = distance(low, high) / 2.0;
      vec3 seen = (viewMatrix * vec4((low + high) / 2.0, 1)).xyz + radius * position;
      vec3 towards = isOrthographic ? vec3(0, 0, 1) : seen / seen.z;
      place = cameraPosition + seen * mat3(viewMatrix);
      stride = towards * mat3(viewMatrix) * 2.0 * radius / ${SLABS * STEPS}.0;
      gl_Position = projectionMatrix * vec4(seen, 1);
    }`,
    `uniform vec3 low, high; uniform highp sampler3D voxels; uniform float gain; varying vec3 place, stride;
    vec3 light() {
      vec3 sum = vec3(0);
      for (float k = 0.5; k < ${STEPS}.0; k++) {
        vec3 shares = (place + k * stride - low) / (high - low);
        if (shares == clamp(shares, 0.0, 1.0)) sum += textureLod(voxels, shares, 0.0).rgb;
      }
      return 1.0 - exp(-gain * length(stride) * sum);
    }`,
    { low: {}, high: {}, voxels: {}, gain: {} },
  ),
};
materials.balls = Object.assign(materials.solid.clone(), { vertexColors: false });
const sheen = { roughness: 0.6, specularColor: 0x7788cc, specularIntensity: 0.6 };
const underMarks = { fog: false, polygonOffset: true, polygonOffsetFactor: 3, polygonOffsetUnits: 3 };
materials.picture = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide, ...underMarks });
materials.skin = new THREE.MeshPhysicalMaterial({ color: 0xc4c4c4, emissive: 0xb4b4b4, ...sheen, ...underMarks });

function geometryOf(attributes, triangles) {
  const geometry = new THREE.BufferGeometry();
  for (const [name, values] of Object.entries(attributes)) {
    const columns = { uv: 2, radius: 1 }[name] ?? 3;
    geometry.setAttribute(name, new THREE.BufferAttribute(values, columns, values instanceof Uint8Array));
  }
  return triangles ? geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(triangles), 1)) : geometry;
}

const linear = (bytes) => new Float32Array(bytes).map((byte) => LINEAR[byte]);
const shadowed = (object) => Object.assign(object, { castShadow: true, receiveShadow: true });

// The rings of one tube: a centre, a direction, a radius, and a tilt towards that direction, which rounds its ends.
function ringsOf(points, radii, first, count, closed) {
  const at = (k) => first + (closed ? (k + count) % count : Math.min(Math.max(k, 0), count - 1));
  const point = (k) => new THREE.Vector3().fromArray(points, 3 * at(k));
  const rings = Array.from({ length: count + closed }, (_, k) => {
    const along = point(k + 1).sub(point(k - 1)).normalize();
    return { index: at(k), centre: point(k), along: along.lengthSq() ? along : along.setZ(1), radius: radii[at(k)], tilt: 0 };
  });
  const cap = (ring, tilts) => (closed ? [] : tilts.map((tilt) => ({ ...ring, tilt: (tilt * Math.PI) / 6 })));
  return [...cap(rings[0], [-3, -2, -1]), ...rings, ...cap(rings.at(-1), [1, 2, 3])];
}

// A direction across each ring that twists as little as it can, and the angle by which it misses itself on a loop.
function acrossRings(rings, closed) {
  let across = new THREE.Vector3(0.31, 0.57, 0.76);
  const all = rings.map(({ along }) => (across = across.clone().projectOnPlane(along).normalize()));
  const miss = Math.atan2(across.clone().cross(all[0]).dot(rings[0].along), across.dot(all[0]));
  return [all, closed ? miss : 0];
}

const builders = {
  tubes({ points, radii, colours, counts, closed }) {
    const mostRings = radii.length + 6 * counts.length;
    const sides = THREE.MathUtils.clamp(Math.floor(MOST_VERTICES / mostRings), 4, 16);
    const size = 3 * sides * mostRings;
    const [position, normal, color, outer] = Array.from({ length: 4 }, () => new Float32Array(size));
    const triangles = new Uint32Array(2 * size);
    const [out, beside] = [new THREE.Vector3(), new THREE.Vector3()];
    let [first, vertex, corner] = [0, 0, 0];
    counts.forEach((count, tube) => {
      const rings = ringsOf(points, radii, first, count, closed[tube]);
      const [across, miss] = acrossRings(rings, closed[tube]);
      rings.forEach(({ index, centre, along, radius, tilt }, k) => {
        beside.crossVectors(along, across[k]);
        for (let side = 0; side < sides; side++, vertex++) {
          const angle = (2 * Math.PI * side) / sides + (miss * k) / (rings.length - 1);
          out.copy(across[k]).multiplyScalar(Math.cos(angle)).addScaledVector(beside, Math.sin(angle));
          out.multiplyScalar(Math.cos(tilt)).addScaledVector(along, Math.sin(tilt)).toArray(normal, 3 * vertex);
          for (let axis = 0, i = 3 * vertex; axis < 3; axis++, i++) {
            position[i] = centre.getComponent(axis) + radius * normal[i];
            outer[i] = position[i] + GAP * radius * normal[i];
            color[i] = LINEAR[colours[3 * index + axis]];
          }
          if (k === 0) continue;
          const next = vertex - side + ((side + 1) % sides);
          for (const each of [vertex - sides, next - sides, next, vertex - sides, next, vertex]) triangles[corner++] = each;
        }
      });
      first += count;
    });
    const used = triangles.subarray(0, corner);
    const tubes = shadowed(new THREE.Mesh(geometryOf({ position, normal, color }, used), materials.solid));
    return tubes.add(new THREE.Mesh(geometryOf({ position: outer }, used), materials.gap));
  },

  balls({ points, radii, colours }) {
    const sides = radii.length > 20_000 ? 6 : radii.length > 2000 ? 10 : 20;
    const balls = new THREE.InstancedMesh(new THREE.SphereGeometry(1, sides, 0.7 * sides), materials.balls, radii.length);
    const place = new THREE.Matrix4();
    radii.forEach((radius, i) => {
      balls.setMatrixAt(i, place.makeScale(radius, radius, radius).setPosition(...points.subarray(3 * i, 3 * i + 3)));
    });
    balls.instanceColor = new THREE.InstancedBufferAttribute(linear(colours), 3);
    return shadowed(balls);
  },

  surface({ points, triangles, colours }) {
    const geometry = geometryOf({ position: points, color: linear(colours) }, triangles);
    geometry.computeVertexNormals();
    return shadowed(new THREE.Mesh(geometry, materials.solid));
  },

  picture({ points, triangles, normals, shares, texels, width, lit }) {
    const texture = new THREE.DataTexture(texels, width, texels.length / 4 / width);
    Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping });
    Object.assign(texture, { generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter, needsUpdate: true });
    texture.magFilter = data.camera.flat ? THREE.NearestFilter : THREE.LinearFilter;
    const material = lit ? Object.assign(materials.skin, { emissiveMap: texture }) : materials.picture;
    material.map?.dispose();
    material.map = texture;
    return new THREE.Mesh(geometryOf({ position: points, normal: normals, uv: shares }, triangles), material);
  },

  fog({ points, texels, sides, gain }) {
    const voxels = new THREE.Data3DTexture(texels, ...sides);
    Object.assign(voxels, { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
    const { uniforms } = materials.fog;
    uniforms.voxels.value?.dispose();
    const values = { low: points.subarray(0, 3), high: points.subarray(3), voxels, gain };
    for (const [name, value] of Object.entries(values)) uniforms[name].value = value;
    const square = (z) => [-1, -1, z, 1, -1, z, 1, 1, z, -1, -1, z, 1, 1, z, -1, 1, z];
    const position = new Float32Array(Array.from({ length: SLABS }, (_, k) => square((2 * k) / SLABS - 1)).flat());
    return Object.assign(new THREE.Mesh(geometryOf({ position }), materials.fog), { frustumCulled: false });
  },

  lines: ({ points, colours }) => new THREE.LineSegments(geometryOf({ position: points, color: colours }), materials.lines),

  spots: ({ points, radii, colours }) =>
    new THREE.Points(geometryOf({ position: points, radius: radii, color: colours }), materials.spots),
};
