// What must happen in the browser: typed arrays for vtk.js, the arrow that is dragged, and files.
(() => {
  const { computed, inject, onBeforeUnmount, onMounted, ref, watch } = Vue;
  const PIECE = 2 << 20;
  const UPSTREAM = 1.5; // where the wind's arrow starts, in radii of the part
  // Constants, since a new object would make vtk.js draw again.
  const LOOKS = { part: { ambient: 0.45, diffuse: 0.58 }, lines: { color: [0.08, 0.1, 0.15], lighting: false } };
  const stages = new Set();
  const typed = (bytes, Type) => bytes && new Type(bytes.slice().buffer);
  const add = (a, b, k = 1) => a.map((x, i) => x + k * b[i]);
  const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

  function save(name, blob) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  const utils = {
    short: (value) => (typeof value === "number" ? Number(value.toPrecision(5)) : value),
    choose: (slot) => document.getElementById(`file${slot}`).click(),
    async upload(file, slot) {
      let going = file && (await trame.trigger("begin_upload", [file.name, file.size]));
      for (let at = 0; going && at < file.size; at += PIECE) {
        const piece = new DataView(await file.slice(at, at + PIECE).arrayBuffer()); // an array would go as numbers
        going = await trame.trigger("upload", [piece, slot]);
      }
    },
    async download(kind) {
      const file = await trame.trigger("download", [kind]);
      if (file) save(file.name, new Blob([file.data]));
    },
    async picture(legend) {
      const box = document.querySelector(".views").getBoundingClientRect();
      const canvas = Object.assign(document.createElement("canvas"), { width: 2 * box.width, height: 2 * box.height });
      const pen = canvas.getContext("2d");
      pen.setTransform(2, 0, 0, 2, -2 * box.x, -2 * box.y);
      pen.fillStyle = "#eef2f6";
      pen.fillRect(box.x, box.y, box.width, box.height);
      for (const stage of stages) await stage.paint(pen);
      if (legend) {
        const { x, y, width, height } = document.querySelector(".ramp").getBoundingClientRect();
        const ramp = (pen.fillStyle = pen.createLinearGradient(0, y + height, 0, y));
        legend.stops.forEach((colour, i) => ramp.addColorStop(i / (legend.stops.length - 1), colour));
        pen.fillRect(x, y, width, height);
      }
      pen.textBaseline = "middle";
      for (const text of document.querySelectorAll(".views :is(.title, .hint, .value, .name, .ticks span, .trust div)")) {
        const [{ x, y, height }, style] = [text.getBoundingClientRect(), getComputedStyle(text)];
        Object.assign(pen, { font: `${style.fontSize} ${style.fontFamily}`, fillStyle: style.color });
        pen.fillText(text.textContent.trim(), x, y + height / 2);
      }
      canvas.toBlob((blob) => save("eqgino.png", blob));
    },
  };

  const Layer = {
    props: ["points", "normals", "polys", "lines", "colours", "property", "lifted"],
    setup(props) {
      const Types = { points: Float32Array, normals: Float32Array, polys: Uint32Array, lines: Uint32Array, colours: Uint8Array };
      return Object.fromEntries(Object.entries(Types).map(([name, Type]) => [`${name}Of`, computed(() => typed(props[name], Type))]));
    },
    template: `
      <vtk-geometry-representation :property="property">
        <vtk-polydata :points="pointsOf" :polys="polysOf" :lines="linesOf">
          <vtk-point-data v-if="colours">
            <vtk-data-array registration="setScalars" name="colours" type="Uint8Array" :number-of-components="3" :values="coloursOf" />
            <vtk-data-array registration="setNormals" name="normals" :number-of-components="3" :values="normalsOf" />
          </vtk-point-data>
        </vtk-polydata>
      </vtk-geometry-representation>`,
  };

  // The part fills the unit ball, and z is up.
  const Stage = {
    components: { Layer },
    props: ["points", "normals", "polys", "colours", "regions", "lines", "info", "number", "yaw", "pitch", "level", "physics", "framed"],
    setup(props) {
      const view = inject("view");
      view.renderer.setBackground(0, 0, 0, 0); // the page shows through
      const camera = view.renderer.getActiveCamera();
      const [overlay, moved, dragged] = [ref(), ref(0), ref(null)];
      const box = () => overlay.value?.getBoundingClientRect() ?? { x: 0, y: 0, width: 1, height: 1 };
      const axes = () => [0, 4, 8].map((row) => Array.from(camera.getViewMatrix().slice(row, row + 3)));
      const zoom = () => box().height / 2 / camera.getParallelScale();
      function project(point) {
        const [[right, up], offset] = [axes(), add(point, camera.getFocalPoint(), -1)];
        return moved.value + 1 && [box().width / 2 + zoom() * dot(offset, right), box().height / 2 - zoom() * dot(offset, up)];
      }
      function unproject(event) {
        const [[right, up], { x, y, width, height }] = [axes(), box()];
        const across = add(camera.getFocalPoint(), right, (event.clientX - x - width / 2) / zoom());
        return add(across, up, (y + height / 2 - event.clientY) / zoom());
      }

      const windy = () => props.physics === "wind";
      const way = computed(() => {
        const [a, b] = [props.yaw, props.pitch].map((degrees) => (degrees * Math.PI) / 180);
        return dragged.value ?? [Math.cos(a) * Math.cos(b), Math.sin(a) * Math.cos(b), Math.sin(b)];
      });
      const arrow = computed(() => {
        const [tail, tip] = (windy() ? [-UPSTREAM, -1.05] : [0, 0.7]).map((k) => project(add(props.info.anchor, way.value, k)));
        const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]) || 1;
        const [x, y] = add(tip, tail, -1).map((part) => part / length);
        const at = (back, side) => [tip[0] - back * x - side * y, tip[1] - back * y + side * x];
        const head = Math.min(26, length);
        const path = `M${[at(0, 0), at(head, 12), at(head, 4), at(length, 4), at(length, -4), at(head, -4), at(head, -12)].join("L")}Z`;
        return { path, grip: windy() ? tail : tip };
      });
      let side = 1;
      const grab = (event) => {
        event.target.setPointerCapture(event.pointerId);
        side = Math.sign(dot(way.value, axes()[2])) || 1;
        dragged.value = way.value;
      };
      function drag(event) {
        if (!dragged.value) return;
        const [towards, offset] = [axes()[2], add(unproject(event), props.info.anchor, -1)];
        const flat = add(offset, towards, -dot(offset, towards)).map((x) => x / (windy() ? -UPSTREAM : 0.7));
        const ball = add(flat, towards, side * Math.sqrt(Math.max(0, 1 - dot(flat, flat))));
        if (props.level) ball[2] = 0;
        dragged.value = ball.map((x) => x / Math.hypot(...ball));
        trame.trigger("aim", [[...dragged.value]]);
      }

      function redraw() {
        camera.setClippingRange(0.1, 40);
        view.renderWindow.render();
      }
      const fit = () => Math.max(1.02, (1.25 * box().height) / box().width);
      function frame() {
        const home = { position: [-3.7, -6.5, 2.9], focalPoint: [0, 0, 0.08], viewUp: [0, 0, 1] };
        camera.set({ ...home, parallelProjection: true, parallelScale: fit() });
        redraw();
      }
      const stage = {
        follow(leader) {
          camera.set(leader.get("position", "focalPoint", "viewUp", "parallelScale"));
          redraw();
        },
        async paint(pen) {
          const [{ x, y, width, height }, shot] = [box(), view.openglRenderWindow.captureNextImage()];
          redraw();
          const image = Object.assign(new Image(), { src: await shot });
          await image.decode();
          pen.drawImage(image, x, y, width, height);
          pen.translate(x, y);
          pen.fillStyle = "#0b6e99";
          pen.fill(new Path2D(arrow.value.path));
          pen.translate(-x, -y);
        },
      };
      const watcher = new ResizeObserver(() => (camera.setParallelScale(fit()), moved.value++, redraw()));
      onMounted(() => {
        const surface = overlay.value.closest(".view");
        let pressed = [0, 0];
        surface.addEventListener("pointerdown", (event) => (pressed = [event.clientX, event.clientY]), true);
        surface.addEventListener("pointerup", (event) => {
          const still = Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < 4;
          if (still && !event.button && !event.target.closest(".grip, .over"))
            trame.trigger("click", [props.number, ...[5, -5].map((k) => add(unproject(event), axes()[2], k))]);
        }, true);
        camera.onModified(() => {
          moved.value++;
          if (!stages.moving) {
            stages.moving = true;
            for (const other of stages) if (other !== stage) other.follow(camera);
            stages.moving = false;
          }
        });
        view.resetCamera = frame;
        watcher.observe(overlay.value);
        stages.add(stage);
        setTimeout(frame);
      });
      onBeforeUnmount(() => (stages.delete(stage), watcher.disconnect()));
      watch(() => props.framed, () => setTimeout(frame, 50));
      const triad = computed(() => moved.value + 1 && [0, 1, 2].map((i) => [28 * axes()[0][i], -28 * axes()[1][i]]));
      const corner = computed(() => moved.value + 1 && `translate(48 ${box().height - 96})`);
      const behind = (label) => moved.value + 1 && label.normal && dot(label.normal, axes()[2]) < -0.1;
      return { LOOKS, behind, overlay, arrow, project, grab, drag, dragged, triad, corner };
    },
    template: `
      <layer :points="points" :normals="normals" :polys="polys" :colours="colours" :property="LOOKS.part" />
      <layer v-for="region in regions" :key="JSON.stringify(region.look)" :points="region.points" :polys="region.polys" :property="region.look" />
      <layer v-if="lines" :points="lines.points" :lines="lines.lines" :property="LOOKS.lines" />
      <svg ref="overlay" class="overlay">
        <g v-for="label in info.labels" :class="['mark', { probe: label.probe, behind: behind(label) }]" :transform="'translate(' + project(label.at) + ')'">
          <circle r="4.5" /><path d="M3,-3L16,-16" /><text x="19" y="-18">{{ label.text }}{{ behind(label) ? ' (far side)' : '' }}</text>
        </g>
        <g :transform="corner" class="triad">
          <template v-for="(end, i) in triad"><path :d="'M0,0L' + end" /><text :x="1.3 * end[0]" :y="1.3 * end[1] + 4">{{ 'XYZ'[i] }}</text></template>
        </g>
        <path class="arrow" :d="arrow.path" />
        <circle class="grip" :cx="arrow.grip[0]" :cy="arrow.grip[1]" r="13" @pointerdown="grab" @pointermove="drag" @pointerup="dragged = null">
          <title>Drag to turn</title>
        </circle>
      </svg>`,
  };

  const Sweep = {
    props: ["sweep", "yaw"],
    emits: ["pick"],
    methods: { x: (yaw) => `${6 + (90 * (yaw + 180)) / 360}%`, y: (share) => 128 - 92 * share },
    template: `
      <svg class="plot">
        <text x="8" y="16" class="heading">{{ sweep.title }} against yaw. Click a point to see that case.</text>
        <template v-for="[share, text] in [[0, '0'], [1, sweep.top]]">
          <line x1="6%" x2="96%" :y1="y(share)" :y2="y(share)" class="rule" /><text x="5.3%" :y="y(share) + 4" text-anchor="end">{{ text }}</text>
        </template>
        <text v-for="a in [-180, -90, 0, 90, 180]" :x="x(a)" y="146" text-anchor="middle">{{ a }}°</text>
        <line :x1="x(yaw)" :x2="x(yaw)" y1="30" y2="128" class="now" />
        <line v-for="(p, i) in sweep.points.slice(1)" :x1="x(sweep.points[i].yaw)" :y1="y(sweep.points[i].share)" :x2="x(p.yaw)" :y2="y(p.share)" class="curve" />
        <g v-for="p in sweep.points" :class="['point', { worst: p.worst }]" :data-yaw="p.yaw" @click="$emit('pick', p.yaw)">
          <circle :cx="x(p.yaw)" :cy="y(p.share)" r="5"><title>{{ p.yaw }}°: {{ p.text }}</title></circle>
          <text v-if="p.worst" :x="x(p.yaw)" :y="y(p.share) + 22" text-anchor="middle">Worst: {{ p.yaw }}°</text>
        </g>
      </svg>`,
  };

  window.eqgino = {
    install(app) {
      app.component("eqgino-stage", Stage).component("eqgino-sweep", Sweep);
      trame.utils.eqgino = utils;
    },
  };
})();
