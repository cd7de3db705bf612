//! The three presets.

use crate::render::{Effect, Effects};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Quality {
    Low,
    Medium,
    High,
}

pub(super) struct Preset {
    pub distance: f64,
    pub detail: f64,
    pub effects: Effects,
    pub cascades: usize,
}

impl Quality {
    pub fn for_adapter(kind: wgpu::DeviceType) -> Self {
        match kind {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    pub fn preset(self) -> Preset {
        let (distance, detail, cascades) = match self {
            Self::Low => (16_384.0, 64.0, 2),
            Self::Medium => (32_768.0, 192.0, 3),
            Self::High => (131_072.0, 384.0, 4),
        };
        let effects = if self == Self::Low {
            [Effect::Light, Effect::Glow].into()
        } else {
            Effect::ALL.into()
        };
        Preset { distance, detail, effects, cascades }
    }
}
