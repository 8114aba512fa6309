use framelab_frames::{Packed, Picture, pack};
use framelab_model::Size;

const SIZE: Size = Size {
    width: 96,
    height: 64,
};

fn noise(seed: u64, colours: u32) -> Picture {
    let mut random = fastrand::Rng::with_seed(seed);
    Picture::from_fn(SIZE, |_, _| (random.u32(..colours) * 977).to_le_bytes())
}

fn packed_size(picture: &Picture, base: Option<&Picture>) -> usize {
    let file = pack(picture, picture.digest(), base.map(|it| (it, it.digest())));
    let packed = Packed::open(&file).unwrap();
    assert_eq!(
        &packed
            .unpack(base.filter(|_| packed.base.is_some()))
            .unwrap(),
        picture
    );
    file.len()
}

#[test]
fn any_picture_comes_back_from_any_base() {
    let other_size = Picture::from_fn(
        Size {
            width: 1,
            height: 1,
        },
        |_, _| [1; 4],
    );
    let pictures = [
        noise(1, 1),
        noise(2, 5),
        noise(3, 256),
        noise(4, 256),
        noise(5, 257),
        noise(6, 99_999),
        other_size,
    ];
    for picture in &pictures {
        for base in pictures.iter().map(Some).chain([None]) {
            packed_size(picture, base);
        }
    }
}

#[test]
fn a_sprite_a_scroll_and_a_fade_each_take_a_small_part_of_the_whole() {
    let base = noise(1, 40);
    let at = |x: u32, y| base.get(x % SIZE.width, y).unwrap();
    let sprite = Picture::from_fn(SIZE, |x, y| {
        if x / 4 == 5 && y % 60 < 4 {
            [9; 4]
        } else {
            at(x, y)
        }
    });
    let scroll = Picture::from_fn(SIZE, |x, y| at(x + 1, y));
    let fade = Picture::from_fn(SIZE, |x, y| at(x, y).map(|it| it ^ 3));
    for picture in [sprite, scroll, fade] {
        assert!(packed_size(&picture, Some(&base)) * 5 < packed_size(&picture, None));
    }
}

#[test]
fn damage_is_refused_even_under_a_right_checksum() {
    let (base, picture) = (noise(1, 9), noise(2, 9));
    let file = pack(&picture, picture.digest(), Some((&base, base.digest())));
    assert!(Packed::open(&file).unwrap().unpack(None).is_err());
    for place in 0..200 {
        let mut damaged = file.clone();
        damaged[place] ^= 0x81;
        assert!(Packed::open(&damaged).is_err() && Packed::open(&file[..place]).is_err());
        let (body, checksum) = damaged.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(body).to_be_bytes();
        if let Ok(found) = Packed::open(&damaged).and_then(|it| it.unpack(Some(&base))) {
            assert_eq!(found.size(), SIZE);
        }
    }
}
