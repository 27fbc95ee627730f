//! What the JVM does, decided once: its limits, which classes a release loads, and the JDK's API.

pub mod api;
mod build_jdk;
mod bundle_roots;
mod class_path_url;
mod limit;
mod manifest;
pub(crate) mod manifest_syntax;
mod overlong_manifest;
mod placement;
mod sealing;
pub(crate) mod signature;
pub(crate) mod signature_names;
mod spring_boot;
pub mod symbol;
mod target;

pub(crate) use bundle_roots::BundleRoots;
pub(crate) use class_path_url::{ClassPathLocation, ClassPathResolver};
pub use limit::Limit;
pub(crate) use manifest::Manifest;
pub(crate) use overlong_manifest::OverlongManifest;
pub(crate) use placement::{ClassRootLayout, Placement};
pub(crate) use sealing::SealedPackages;
pub(crate) use spring_boot::{UNPACK_MARKER, is_spring_boot_library};
pub use target::{Target, VersionRejection};
