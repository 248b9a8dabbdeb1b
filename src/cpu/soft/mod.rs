//! Soft grains on the CPU.

pub(crate) use crate::contact::soft::reference::Reference as CpuStepper;

#[test]
fn follows_the_reference() {
    crate::contact::soft::conformance::follows_the_reference(CpuStepper::default, 1e-4);
}
