//! Animation sequences: steps that show a sprite or jump to another step.

use std::{num::NonZeroU32, path::Path};

use crate::model::{Frame, Millis, PixelDelta, Properties, Tile, TileId, Value};

/// The class of a tile that represents a sequence.
pub const SEQUENCE_CLASS: &str = "ss.sequence";
const SEQUENCE_PROPERTY_NAMES: [&str; 4] = ["ss.animation", "ss.steps", "ss.x", "ss.y"];

/// Time in frames of the player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticks(pub u32);

/// Ticks in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fps(pub NonZeroU32);

impl Fps {
    pub const DEFAULT: Self = Self(NonZeroU32::new(60).expect("60 is not zero"));

    pub fn to_millis(self, ticks: Ticks) -> Millis {
        let fps = u64::from(self.0.get());
        Millis(((u64::from(ticks.0) * 1000 + fps / 2) / fps).clamp(1, u32::MAX.into()))
    }

    /// Rounds to the nearest tick, with a minimum of 1.
    pub fn to_ticks(self, time: Millis) -> Ticks {
        Ticks((time.0.saturating_mul(self.0.get().into()).saturating_add(500) / 1000).clamp(1, i32::MAX as u64) as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    pub sprite: TileId,
    pub delay: Ticks,
    /// Relative to the sequence.
    pub offset: PixelDelta,
}

impl Pose {
    /// A delay of 0 still shows for one tick.
    pub fn duration(self) -> Ticks {
        self.delay.max(Ticks(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceStep {
    Show(Pose),
    /// Jumps to the step with this index. Gotos count as steps.
    Goto(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// Relative to the animation.
    pub offset: PixelDelta,
    pub steps: Vec<SequenceStep>,
}

/// The poses that a sequence visits from its first step until it ends or repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline {
    /// Each with the index of its step.
    pub poses: Vec<(usize, Pose)>,
    /// The index in `poses` that follows the last one. `None` holds the last pose.
    pub loop_start: Option<usize>,
}

impl Timeline {
    fn sum_ticks(poses: &[(usize, Pose)]) -> u64 {
        poses.iter().map(|(_, pose)| u64::from(pose.duration().0)).sum()
    }

    /// Ticks until it ends or first repeats.
    pub fn total_ticks(&self) -> u64 {
        Self::sum_ticks(&self.poses)
    }

    /// Maps `tick` to the equivalent tick of the first iteration.
    pub fn wrap_tick(&self, tick: u64) -> u64 {
        match self.loop_start.map(|start| Self::sum_ticks(&self.poses[..start])) {
            Some(intro_ticks) if tick >= intro_ticks => {
                intro_ticks + (tick - intro_ticks) % (self.total_ticks() - intro_ticks)
            }
            _ => tick.min(self.total_ticks().saturating_sub(1)),
        }
    }

    /// The step index and pose that are displayed after `tick` ticks.
    pub fn pose_at(&self, tick: u64) -> Option<(usize, Pose)> {
        let mut remaining_ticks = self.wrap_tick(tick);
        let current = self.poses.iter().find(|(_, pose)| {
            let rest = remaining_ticks.checked_sub(pose.duration().0.into());
            remaining_ticks = rest.unwrap_or(0);
            rest.is_none()
        });
        current.copied()
    }
}

impl Sequence {
    /// A loop over the frames of a tile animation.
    pub fn from_frames(frames: &[Frame], fps: Fps) -> Self {
        let pose = |frame: &Frame| Pose {
            sprite: frame.tile,
            delay: fps.to_ticks(frame.duration),
            offset: PixelDelta::zero(),
        };
        let steps = frames
            .iter()
            .map(pose)
            .map(SequenceStep::Show)
            .chain((!frames.is_empty()).then_some(SequenceStep::Goto(0)));
        Self { offset: PixelDelta::zero(), steps: steps.collect() }
    }

    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        self.steps.iter().filter_map(|step| if let SequenceStep::Show(pose) = step { Some(*pose) } else { None })
    }

    pub fn to_timeline(&self) -> Timeline {
        let (mut poses, mut next) = (Vec::new(), 0);
        // For each visited step, the number of poses before it.
        let mut pose_counts = vec![None; self.steps.len()];
        while let Some(step) = self.steps.get(next) {
            if let Some(start) = pose_counts[next].replace(poses.len()) {
                return Timeline { loop_start: (start < poses.len()).then_some(start), poses };
            }
            next = match *step {
                SequenceStep::Goto(position) => position,
                SequenceStep::Show(pose) => {
                    poses.push((next, pose));
                    next + 1
                }
            };
        }
        Timeline { poses, loop_start: None }
    }

    /// The closest approximation as a tile animation.
    pub fn to_frames(&self, fps: Fps) -> Vec<Frame> {
        let frame = |(_, pose): &(usize, Pose)| Frame { tile: pose.sprite, duration: fps.to_millis(pose.duration()) };
        self.to_timeline().poses.iter().map(frame).collect()
    }

    /// The index of a goto in a cycle of only gotos, on which a player would hang.
    pub fn find_goto_cycle(&self) -> Option<usize> {
        let mut reached_from = vec![None; self.steps.len()];
        (0..self.steps.len()).find_map(|start| {
            let mut index = start;
            while let Some(SequenceStep::Goto(position)) = self.steps.get(index) {
                if let Some(previous_start) = reached_from[index] {
                    return (previous_start == start).then_some(index);
                }
                reached_from[index] = Some(start);
                index = *position;
            }
            None
        })
    }

    /// Gotos are updated to keep their target steps.
    pub fn insert_step(&mut self, index: usize, step: SequenceStep) {
        let index = index.min(self.steps.len());
        let was_empty = self.steps.is_empty();
        self.steps.insert(index, step);
        self.retarget_gotos(|position| position + usize::from(position >= index && !was_empty));
    }

    /// A goto to the removed step is retargeted to the next step, or else to the previous one. Gotos that would form a
    /// cycle are removed too.
    pub fn remove_step(&mut self, index: usize) {
        let mut next_removal = Some(index).filter(|index| *index < self.steps.len());
        while let Some(index) = next_removal {
            self.steps.remove(index);
            let last = self.steps.len().saturating_sub(1);
            self.retarget_gotos(|position| (position - usize::from(position > index)).min(last));
            next_removal = self.find_goto_cycle();
        }
    }

    /// Gotos are updated to keep their target steps.
    pub fn swap_steps(&mut self, a: usize, b: usize) {
        if a.max(b) < self.steps.len() {
            self.steps.swap(a, b);
            self.retarget_gotos(|position| {
                if position == a {
                    b
                } else if position == b {
                    a
                } else {
                    position
                }
            });
        }
    }

    fn retarget_gotos(&mut self, remap: impl Fn(usize) -> usize) {
        for step in &mut self.steps {
            if let SequenceStep::Goto(position) = step {
                *position = remap(*position);
            }
        }
    }

    pub fn renumber_sprites(&mut self, new_id: impl Fn(TileId) -> TileId) {
        for step in &mut self.steps {
            if let SequenceStep::Show(pose) = step {
                pose.sprite = new_id(pose.sprite);
            }
        }
    }
}

/// A tile's sequence, and the index of the tileset's animation that it belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileSequence {
    pub animation: u32,
    pub sequence: Sequence,
}

fn parse_step(text: &str) -> Option<SequenceStep> {
    if let Some(position) = text.trim().strip_prefix("goto ") {
        return position.trim().parse().ok().map(SequenceStep::Goto);
    }
    let [sprite, delay, x, y] = text.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
    let offset = PixelDelta::new(x.parse().ok()?, y.parse().ok()?);
    Some(SequenceStep::Show(Pose { sprite: TileId(sprite.parse().ok()?), delay: Ticks(delay.parse().ok()?), offset }))
}

impl TileSequence {
    /// The properties that represent the sequence in Tiled's formats, sorted by name.
    pub fn to_properties(&self) -> [(&'static str, Value); 4] {
        let serialize_step = |step: &SequenceStep| match step {
            SequenceStep::Show(Pose { sprite, delay, offset }) => {
                format!("{},{},{},{}", sprite.0, delay.0, offset.x, offset.y)
            }
            SequenceStep::Goto(position) => format!("goto {position}"),
        };
        let [animation, steps, x, y] = SEQUENCE_PROPERTY_NAMES;
        [
            (animation, Value::Int(self.animation.into())),
            (steps, Value::String(self.sequence.steps.iter().map(serialize_step).collect::<Vec<_>>().join(";"))),
            (x, Value::Int(self.sequence.offset.x.into())),
            (y, Value::Int(self.sequence.offset.y.into())),
        ]
    }

    fn from_properties(properties: &Properties) -> Option<Self> {
        let [animation, steps, x, y] =
            SEQUENCE_PROPERTY_NAMES.map(|name| properties.value(name).map(|value| value.text(Path::new(""))));
        let steps = steps?.split(';').filter(|step| !step.trim().is_empty()).map(parse_step).collect::<Option<_>>()?;
        let parse_offset = |text: Option<String>| text.map_or(Some(0), |text| text.parse().ok());
        let sequence = Sequence { offset: PixelDelta::new(parse_offset(x)?, parse_offset(y)?), steps };
        Some(Self { animation: animation?.parse().ok()?, sequence })
    }
}

impl Tile {
    /// Parses the sequence properties into `sequence` and removes them. Invalid ones are left unchanged.
    #[must_use]
    pub fn with_parsed_sequence(mut self) -> Self {
        if self.class == SEQUENCE_CLASS
            && let Some(sequence) = TileSequence::from_properties(&self.properties)
        {
            SEQUENCE_PROPERTY_NAMES.iter().for_each(|name| drop(self.properties.remove(name)));
            self.sequence = Some(Box::new(sequence));
        }
        self
    }
}
