//! Checks which blocks of a world a published site shows, and which it hides from visitors.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitvox::internal::*;
use glam::{IVec3, Vec3Swizzles};

use super::anvil::{self, ChunkFormat};
use super::publishing::PublishFixture;
use super::{baked_text, entry};

/// The y of the grass in a test world with deep ground.
const GRASS: i32 = 63;

/// A world that a test builds block by block.
struct TestWorld {
    extent: Aabb,
    /// An index into `states` for each cell of `extent`.
    cells: Vec<u16>,
    states: Vec<String>,
}

/// The box between two corners, both included.
fn between(low: impl Into<IVec3>, high: impl Into<IVec3>) -> Aabb {
    Aabb::from_corners(low.into(), high.into())
}

impl TestWorld {
    /// A world of air, `height` blocks tall, over the chunks from `low` up to but excluding `high`.
    fn empty(low: [i32; 2], high: [i32; 2], height: i32) -> Self {
        let low = IVec3::new(16 * low[0], 0, 16 * low[1]);
        let extent = Aabb { low, high: IVec3::new(16 * high[0], height, 16 * high[1]) };
        let cells = vec![0; extent.size().element_product() as usize];
        Self { extent, cells, states: vec!["air".to_owned()] }
    }

    /// A flat world of granite under grass. It has no stone, so stone in a site marks a hidden
    /// block.
    fn plain(low: [i32; 2], high: [i32; 2], height: i32, grass: i32) -> Self {
        let mut land = Self::empty(low, high, height);
        land.fill(land.extent.with_y_range(0, grass), "granite");
        land.fill(land.extent.with_y_range(grass, grass + 1), "grass_block");
        land
    }

    fn fill(&mut self, part: Aabb, state: &str) {
        let index = self.states.iter().position(|known| known == state).unwrap_or_else(|| {
            self.states.push(state.to_owned());
            self.states.len() - 1
        });
        for at in part.intersection(self.extent).cells() {
            self.cells[self.extent.index_of(at)] = index as u16;
        }
    }

    fn set(&mut self, at: impl Into<IVec3>, state: &str) {
        let at = at.into();
        self.fill(between(at, at), state);
    }

    /// Builds a closed, hollow box whose walls are one block thick.
    fn shell(&mut self, outside: Aabb, state: &str) {
        self.fill(outside, state);
        self.fill(outside.grown(-1), "air");
    }

    /// Places a closed door with no window, for a wall that runs along z.
    fn door(&mut self, at: impl Into<IVec3>) {
        let at = at.into();
        self.set(at, "spruce_door[facing=east,half=lower]");
        self.set(at + IVec3::Y, "spruce_door[facing=east,half=upper]");
    }

    fn state(&self, at: IVec3) -> &str {
        let index = if self.extent.contains(at) { self.cells[self.extent.index_of(at)] } else { 0 };
        &self.states[usize::from(index)]
    }

    /// Writes the blocks as region files in `folder` (the overworld or the Nether of the world
    /// `w`), publishes that world, and reads the site back.
    fn publish_at(&self, fixture: &PublishFixture, folder: &str, flags: &str) -> Site {
        let chunks = self.extent.grid_squares(16).map(|chunk| {
            let state = |at: [i32; 3]| self.state(at.into()).to_owned();
            let sections = 0..self.extent.high.y / 16;
            let tag = anvil::chunk(ChunkFormat::Flat, chunk.into(), sections, ("plains", 1), state);
            (chunk.into(), anvil::zlib(&tag))
        });
        anvil::write(&fixture.path(folder), chunks);
        std::fs::write(fixture.path("w/level.dat"), "").unwrap();
        fixture.publish(&format!("w {flags}"));
        let request = SceneRequest {
            location: SceneLocation::File(fixture.path("site")),
            ..SceneRequest::default()
        };
        let scene = Scene::open(&request).unwrap();
        let mut sampler = VoxelSampler::new(&**scene.source());
        let id = |at| match sampler.cell(at) {
            Some(Cell::Block(id)) => id,
            _ => 0,
        };
        let ids = self.extent.cells().map(id).collect();
        let catalogue = scene.source().catalogue().unwrap().clone();
        Site { extent: self.extent, ids, catalogue, registry: Registry::built_in() }
    }

    fn publish(&self) -> Site {
        self.publish_at(&PublishFixture::new(), "w/region", "")
    }
}

/// The blocks of a published site, as a visitor receives them.
struct Site {
    extent: Aabb,
    ids: Vec<u16>,
    catalogue: Arc<SharedCatalogue>,
    registry: Arc<Registry>,
}

impl Site {
    /// The site's id for a state, if the site has that state.
    fn id(&self, state: &str) -> Option<u16> {
        self.catalogue.find(&baked_text(&self.registry, state))
    }

    fn is(&self, at: impl Into<IVec3>, state: &str) -> bool {
        Some(self.ids[self.extent.index_of(at.into())]) == self.id(state)
    }

    fn has(&self, state: &str) -> bool {
        self.id(state).is_some_and(|id| self.ids.contains(&id))
    }

    /// Asserts that the site has the air in `part`, and every block touching that air, exactly as
    /// `land` has them.
    #[track_caller]
    fn assert_whole(&self, land: &TestWorld, part: Aabb) {
        let ids = Vec::from_iter(land.states.iter().map(|it| self.id(it)));
        let offsets = bitvox::Face::ALL.map(|face| IVec3::from(face.normal()));
        for air in part.intersection(land.extent).cells().filter(|&at| land.state(at) == "air") {
            let touching = offsets.map(|offset| air + offset).into_iter().chain([air]);
            for at in touching.filter(|&at| land.extent.contains(at)) {
                let place = land.extent.index_of(at);
                let expected = ids[usize::from(land.cells[place])];
                assert_eq!(Some(self.ids[place]), expected, "{} at {at}", land.state(at));
            }
        }
    }
}

/// Whether someone who looks down at a block can see what is under it, or `None` if that is
/// unclear. The answer is based on collision boxes, so it is independent of the publisher's own
/// rule.
fn must_show_what_is_under(state: &str, entry: &BlockEntry, catalogue: &Catalogue) -> Option<bool> {
    let facets = || entry.facets(IVec3::ZERO).map(|facet| &catalogue.facets[facet as usize]);
    let footprints = entry.boxes.iter().map(|[low, high]| (high - low).xz().element_product());
    let is_shut_trapdoor = state.contains("trapdoor[") && state.contains("open=false");
    let is_broad_and_opaque = facets().all(|facet| facet.alpha == AlphaMode::Solid)
        && footprints.clone().any(|area| area > 0.7);
    let is_lava_or_leaves = state.starts_with("minecraft:lava") || state.contains("_leaves");
    if is_broad_and_opaque || is_shut_trapdoor || is_lava_or_leaves {
        Some(false)
    } else if state.contains("glass") || facets().map(Facet::area).sum::<f32>() < 0.55 {
        Some(true)
    } else {
        None
    }
}

#[test]
fn a_base_shows_only_if_it_is_near_and_its_cover_can_be_seen_through_whatever_block_that_is() {
    const PLOT: i32 = 8;
    let mut rng = fastrand::Rng::with_seed(28);
    let registry = Registry::built_in();
    let states_by_block = Vec::from_iter(block_names().into_iter().map(built_in_states));
    assert!(states_by_block.len() > 1000);

    let mut land = TestWorld::plain([-9, -9], [9, 9], 80, GRASS);
    let mut bases = Vec::new();
    for (plot, states) in land.extent.grid_squares(PLOT).zip(&states_by_block) {
        let cover = &states[rng.usize(..states.len())];
        let mouth = IVec3::new(PLOT * plot.x + rng.i32(3..5), GRASS, PLOT * plot.y + rng.i32(3..5));
        let shaft = between(mouth.with_y(4), mouth);
        land.fill(shaft, ["air", "water", "ladder"][rng.usize(..3)]);
        // The cover replaces the shaft's top block. A cover with a wide, flat base may instead lie
        // on the ground above the shaft.
        let boxes = entry(&registry, cover).boxes;
        let lies_flat =
            boxes.iter().any(|[low, high]| low.y == 0.0 && (high - low).xz().min_element() > 0.8);
        land.set(mouth, "air");
        land.set(mouth + IVec3::Y * i32::from(lies_flat && rng.bool()), cover);
        let chests = [rng.i32(4..28), rng.i32(45..58)].map(|depth| {
            let floor = mouth - IVec3::Y * depth;
            let reach = IVec3::new(rng.i32(1..3), 0, rng.i32(1..3));
            land.fill(between(floor - reach, floor + reach + IVec3::Y), "air");
            land.set(floor + reach, "chest");
            floor + reach
        });
        bases.push((cover, chests));
    }
    assert_eq!(bases.len(), states_by_block.len());

    let site = land.publish();
    let mut checked = [0; 2];
    let mut wrong = Vec::new();
    for (cover, [near, deep]) in bases {
        assert!(site.is(deep, "stone"), "the deep base under {cover} shows");
        let entry = entry(&registry, cover);
        if let Some(shows) =
            must_show_what_is_under(cover, &entry, &registry.catalogue().snapshot())
        {
            if !site.is(near, if shows { "chest" } else { "stone" }) {
                wrong.push((cover, shows));
            }
            checked[usize::from(shows)] += 1;
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(checked[0] > 600 && checked[1] > 60, "{checked:?}");
}

#[test]
fn random_buildings_are_whole_if_they_have_a_door_and_hidden_inside_if_not() {
    const PLOT: i32 = 32;
    const WALLS: [&str; 7] =
        ["spruce_planks", "andesite", "cobblestone", "sandstone", "dirt", "bricks", "terracotta"];
    const ROOFS: [&str; 4] = ["oak_slab", "oak_stairs", "grass_block", "white_carpet"];
    let mut rng = fastrand::Rng::with_seed(5);
    let mut land = TestWorld::plain([-8, -4], [6, 6], 64, 8);
    let mut buildings = Vec::new();
    for plot in Vec::from_iter(land.extent.grid_squares(PLOT)) {
        // Each building stands on a terrace of random height.
        let corner = IVec3::new(PLOT * plot.x, rng.i32(8..16), PLOT * plot.y);
        land.fill(between(corner.with_y(8), corner + IVec3::new(31, 0, 31)), "grass_block");
        let low = corner + IVec3::new(rng.i32(2..5), 0, rng.i32(2..5));
        let storeys = rng.i32(1..8);
        let size = IVec3::new(rng.i32(4..25), 5 * storeys, rng.i32(4..25));
        let outside = between(low, low + size);
        let wall = WALLS[rng.usize(..WALLS.len())];
        for storey in 0..storeys {
            let floor = low.y + 5 * storey;
            land.shell(outside.with_y_range(floor, floor + 6), wall);
        }
        land.fill(outside.with_y_range(low.y + size.y, low.y + size.y + 1), ROOFS[rng.usize(..4)]);
        let ladder = low + 1;
        land.fill(between(ladder, ladder + IVec3::Y * (size.y - 2)), "ladder[facing=south]");
        if storeys > 1 && rng.bool() {
            land.set(ladder + IVec3::Y * 4, "spruce_trapdoor[half=top]");
        }
        let treasure = low + size - IVec3::new(1, 4, 1);
        land.set(treasure, "gold_block");
        let has_door = rng.u8(..4) > 0;
        if has_door {
            land.door(low + IVec3::new(0, 1, 2));
        }
        buildings.push((outside, treasure, has_door));
    }

    let site = land.publish();
    assert!(buildings.iter().any(|building| !building.2));
    for (outside, treasure, has_door) in buildings {
        if has_door {
            site.assert_whole(&land, outside.grown(2));
        } else {
            assert!(
                site.is(treasure, "stone") && site.is(treasure + IVec3::Y, "stone"),
                "{treasure}"
            );
        }
    }
}

#[test]
fn a_sea_bed_and_a_ravine_show_at_any_depth_and_the_foot_of_a_shaft_does_not() {
    let mut land = TestWorld::plain([0, 0], [8, 4], 128, 120);
    land.fill(between([4, 20, 4], [30, 120, 30]), "water");
    land.set([17, 19, 17], "sponge");
    land.fill(between([45, 20, 5], [48, 120, 55]), "air");
    land.set([46, 19, 30], "emerald_block");
    for (x, width, filling) in [(60, 1, "air"), (75, 3, "water"), (96, 7, "air")] {
        land.fill(between([x, 20, 20], [x + width - 1, 120, 19 + width]), filling);
        land.set([x, 20, 20], "chest");
        land.set([x - 1, 90, 20], "coal_ore");
    }
    let site = land.publish();
    assert!(site.has("sponge") && site.has("emerald_block") && !site.has("chest"));
    assert!([59, 74, 95].into_iter().all(|x| site.is([x, 90, 20], "coal_ore")));
}

#[test]
fn what_is_under_a_thin_cover_or_behind_a_door_in_the_ground_is_hidden() {
    let mut land = TestWorld::plain([0, 0], [8, 4], 48, 20);
    for (x, cover) in (2..).step_by(3).zip(["dirt_path", "farmland", "stone_slab", "lava"]) {
        land.set([x, 20, 2], cover);
        land.set([x, 19, 2], "diamond_ore");
    }
    // A wide cellar, whose roof is level with the ground.
    land.shell(between([20, 12, 10], [50, 20, 40]), "oak_planks");
    land.set([30, 20, 20], "oak_trapdoor[half=top]");
    land.set([30, 13, 20], "chest");
    // A hill with a door in its side.
    land.fill(between([60, 21, 5], [90, 35, 40]), "granite");
    land.fill(between([60, 21, 20], [75, 22, 20]), "air");
    land.door([60, 21, 20]);
    land.set([64, 21, 20], "chest");
    // A house with a sunken floor, and a mine that starts in it.
    land.shell(between([100, 18, 10], [115, 26, 25]), "bricks");
    land.door([100, 21, 12]);
    land.fill(between([110, 5, 20], [110, 18, 20]), "air");
    land.set([110, 5, 20], "chest");

    let site = land.publish();
    assert!(!site.has("diamond_ore") && !site.has("chest"));
    assert!(site.has("dirt_path") && site.has("lava") && site.has("oak_trapdoor[half=top]"));
    site.assert_whole(&land, between([101, 19, 11], [114, 25, 24]));
}

#[test]
fn no_stone_appears_under_a_wide_roof() {
    for (roof, state) in [(12..13, "cobblestone"), (36..42, "granite")] {
        let mut land = TestWorld::plain([-6, -6], [6, 6], 48, 8);
        land.fill(between([-90, roof.start, -90], [90, roof.end - 1, 90]), state);
        land.set([0, 9, 0], "gold_block");
        let fixture = PublishFixture::new();
        land.publish_at(&fixture, "w/region", "").assert_whole(&land, land.extent);

        // The space under the roof must also be air at LOD level 1, where a cell is two blocks
        // wide.
        let site = super::site_format::open_site(&fixture.path("site"));
        let under_the_roof = IVec3::new(4, 10, 4);
        let key = ChunkKey::containing(under_the_roof, 1, site.source().policy().cell_shape);
        let chunk = read_chunk(&**site.source(), key).unwrap();
        assert_eq!(chunk.cell(key, under_the_roof / 2), Cell::Material(0));
        assert_ne!(chunk.cell(key, IVec3::splat(2)), Cell::Material(0));
    }
}

#[test]
fn a_hall_that_crosses_regions_follows_its_far_door_from_run_to_run() {
    let fixture = PublishFixture::new();
    let mut land = TestWorld::plain([0, -10], [2, 10], 16, 4);
    let hall = between([10, 4, -100], [15, 9, 100]);
    land.shell(hall, "bricks");
    land.set([12, 5, 98], "gold_block");
    assert!(!land.publish_at(&fixture, "w/region", "").has("gold_block"));

    // Add a door to the northern region only, far from its border with the southern one.
    let southern = fixture.path("w/region/r.0.0.mca");
    let saved = southern.metadata().unwrap().modified().unwrap();
    land.door([10, 5, -98]);
    land.publish_at(&PublishFixture::new(), "w/region", "").assert_whole(&land, hall);
    let other = PublishFixture::new();
    land.publish_at(&other, "w/region", "");
    std::fs::copy(other.path("w/region/r.0.-1.mca"), fixture.path("w/region/r.0.-1.mca")).unwrap();
    fixture.publish("w");
    assert_eq!(southern.metadata().unwrap().modified().unwrap(), saved);
    assert!(fixture.names("").contains("gold_block"));
}

#[test]
fn a_hall_that_is_longer_than_any_margin_is_whole() {
    let mut land = TestWorld::plain([0, 0], [2, 30], 16, 4);
    let hall = between([10, 4, 5], [15, 9, 470]);
    land.shell(hall, "bricks");
    land.door([10, 5, 7]);
    land.publish().assert_whole(&land, hall);
}

#[test]
fn the_nether_shows_its_caverns_and_their_houses_and_no_sealed_room_of_any_shape() {
    let mut land = TestWorld::empty([-5, -6], [5, 6], 80);
    land.fill(land.extent, "netherrack");
    let cavern = between([-70, 40, -80], [-40, 70, 80]);
    land.fill(cavern, "air");
    land.set([-50, 39, 60], "nether_quartz_ore");
    land.shell(between([-60, 39, 0], [-50, 46, 10]), "nether_bricks");
    land.door([-60, 40, 5]);
    for room in [between([0, 10, -70], [7, 21, -63]), between([-20, 10, -30], [50, 60, 40])] {
        land.fill(room, "air");
        land.set(room.low, "chest");
    }
    let site = land.publish_at(&PublishFixture::new(), "w/DIM-1/region", "");
    site.assert_whole(&land, cavern);
    assert!(!site.has("chest") && site.is([10, 30, 0], "netherrack"));
}

#[test]
fn what_shows_underground_is_what_a_search_of_forty_steps_finds() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut land = TestWorld::empty([-2, -1], [2, 2], 32);
    let all = land.extent;
    land.fill(all, "granite");
    for at in all.cells() {
        let is_crust = at.y == 0 || at.y > 27 && (at.x % 23 != 0 || at.z % 19 != 0);
        if !is_crust && (at.y > 27 || rng.f32() < 0.45) {
            land.set(at, "air");
        }
    }
    let site = land.publish();

    let is_near = |reached: &[bool], at: IVec3| {
        let beside = bitvox::Face::ALL.map(|face| at + IVec3::from(face.normal()));
        at.y == 31 || beside.into_iter().any(|it| all.contains(it) && reached[all.index_of(it)])
    };
    let mut reached = vec![false; land.cells.len()];
    for _ in 0..40 {
        let is_reached =
            |at| reached[all.index_of(at)] || land.state(at) == "air" && is_near(&reached, at);
        reached = all.cells().map(is_reached).collect();
    }
    let mut counts = BTreeMap::new();
    for at in all.cells() {
        let shows = reached[all.index_of(at)] || land.state(at) != "air" && is_near(&reached, at);
        let expected = if shows { land.state(at) } else { "stone" };
        assert!(site.is(at, expected), "{at}");
        *counts.entry(expected).or_insert(0) += 1;
    }
    assert!(counts.len() == 3 && counts.values().all(|&count| count > 5000), "{counts:?}");
}
