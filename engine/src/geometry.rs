//! Points and rectangles on the stage.

/// Director keeps coordinates in 16 bits. Holding ours to that range keeps sums of them from overflowing.
pub fn coordinate(value: impl Into<i64>) -> i32 {
    value.into().clamp(i16::MIN.into(), i16::MAX.into()) as i32
}

/// A place, in pixels from the top left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

/// A rectangle that holds its top and left edges, and not the other two.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn at(corner: Point, width: i32, height: i32) -> Self {
        Self {
            left: corner.x,
            top: corner.y,
            right: corner.x + width,
            bottom: corner.y + height,
        }
    }

    pub fn sized(width: i32, height: i32) -> Self {
        Self::at(Point::default(), width, height)
    }

    pub fn corner(self) -> Point {
        Point::new(self.left, self.top)
    }

    pub fn width(self) -> i32 {
        (self.right - self.left).max(0)
    }

    pub fn height(self) -> i32 {
        (self.bottom - self.top).max(0)
    }

    pub fn area(self) -> usize {
        self.width() as usize * self.height() as usize
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Where `point` goes when this rectangle is moved and scaled onto `onto`.
    pub fn map_point(self, point: Point, onto: Self) -> Point {
        let scale = |offset: i32, from: i32, to: i32, start: i32| {
            let scaled = (i64::from(offset) * i64::from(to)).div_euclid(from.max(1).into());
            coordinate(scaled + i64::from(start))
        };
        Point::new(
            scale(point.x - self.left, self.width(), onto.width(), onto.left),
            scale(point.y - self.top, self.height(), onto.height(), onto.top),
        )
    }

    /// Where `inner` goes when this rectangle is moved and scaled onto `onto`.
    pub fn map(self, inner: Self, onto: Self) -> Self {
        let start = self.map_point(inner.corner(), onto);
        let end = self.map_point(Point::new(inner.right, inner.bottom), onto);
        Self {
            left: start.x,
            top: start.y,
            right: end.x,
            bottom: end.y,
        }
    }
}
