use super::Bench;

pub fn measure(_bench: &Bench) -> anyhow::Result<()> {
    Ok(())
}
