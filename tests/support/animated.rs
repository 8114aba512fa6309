//! An animated picture.

/// A black PNG, with a further frame in a shade.
pub fn animated_png(shade: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for shade in [0, shade] {
        writer.write_image_data(&[shade]).unwrap();
    }
    writer.finish().unwrap();
    file
}
